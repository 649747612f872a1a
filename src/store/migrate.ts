import { sql } from 'kysely';
import { Failure } from '../values/failure.ts';
import { createRuns } from './migrations/001-runs.ts';
import { createSchedules } from './migrations/002-schedules.ts';
import { createNotifications } from './migrations/003-notifications.ts';
import { createServerTables } from './migrations/004-server.ts';
import { createProcesses } from './migrations/005-processes.ts';
import { createFiles } from './migrations/006-files.ts';
import { createDispatches } from './migrations/007-dispatches.ts';
import { createDeletions } from './migrations/008-deletions.ts';
import { indexDispatchRoutes } from './migrations/009-dispatch-routes.ts';
import { createRunWords } from './migrations/010-run-words.ts';
import { addProjects } from './migrations/011-projects.ts';
import { addDispatchTimes } from './migrations/012-dispatch-times.ts';
import { createSpending } from './migrations/013-spending.ts';
import { addItems } from './migrations/014-items.ts';
import { addIdentities } from './migrations/015-identities.ts';
import { createDigests } from './migrations/016-digests.ts';
import { createTraceExports } from './migrations/017-trace-exports.ts';
import type { Database, SqlDialect } from './tables.ts';

/** SQL statements, or a function where SQL alone will not do. */
type Migration = readonly string[] | ((db: Database, dialect: SqlDialect) => Promise<void>);

/** Version n is the first n of these. One that has been released is never edited. */
const migrations: readonly Migration[] = [
  createRuns,
  createSchedules,
  createNotifications,
  createServerTables,
  createProcesses,
  createFiles,
  createDispatches,
  createDeletions,
  indexDispatchRoutes,
  createRunWords,
  addProjects,
  addDispatchTimes,
  createSpending,
  addItems,
  addIdentities,
  createDigests,
  createTraceExports,
];

export const STORE_VERSION = migrations.length;

export function checkVersion(version: number, location: string): void {
  if (version <= STORE_VERSION) return;
  throw new Failure(
    `the store at ${location} was written by a newer version of Reprise (format ${version}; this one reads up to ` +
      `${STORE_VERSION}). It has not been changed. Upgrade Reprise to open it.`,
  );
}

/** Brings the store up to date in one transaction. Another process that is migrating has to wait. */
export async function migrate(db: Database, location: string, dialect: SqlDialect = 'sqlite'): Promise<void> {
  await db.transaction().execute(async (transaction) => {
    await sql`create table if not exists store_version (version integer)`.execute(transaction);
    const { version = 0 } = (await transaction.selectFrom('store_version').selectAll().executeTakeFirst()) ?? {};
    checkVersion(version, location);
    for (const migration of migrations.slice(version)) {
      if (typeof migration === 'function') await migration(transaction, dialect);
      else for (const statement of migration) await sql.raw(statement).execute(transaction);
    }
    await transaction.deleteFrom('store_version').execute();
    await transaction.insertInto('store_version').values({ version: STORE_VERSION }).execute();
  });
}
