import { sql } from 'kysely';
import { isAlive } from '../../process/identity.ts';
import type { Processes, ProcessRecord } from '../processes.ts';
import type { Database } from '../tables.ts';

/** The database's clock, so that machines need not agree on the time. */
const now = sql<number>`(extract(epoch from clock_timestamp()) * 1000)::bigint`;

/** `home` is this process's. For processes of the same home, the operating system is asked as well as the lease. */
export function leasedProcesses(db: Database, home: string): Processes {
  const holding = db.selectFrom('processes').selectAll().where('lease_until', '>', now);
  const isLive = (row: { id: string; home: string }): boolean => row.home !== home || isAlive(row.id);
  return {
    async living(ids): Promise<string[]> {
      if (ids.length === 0) return [];
      return (await holding.where('id', 'in', ids).execute()).filter(isLive).map((row) => row.id);
    },
    leases: {
      home,
      async take(process, ms): Promise<void> {
        const fields = {
          home: process.home,
          details: JSON.stringify(process.details),
          lease_until: sql<number>`${now} + ${ms}`,
        };
        await db.deleteFrom('processes').where('lease_until', '<=', now).execute();
        await db
          .insertInto('processes')
          .values({ id: process.id, ...fields })
          .onConflict((conflict) => conflict.column('id').doUpdateSet(fields))
          .execute();
      },
      async renew(id, ms): Promise<boolean> {
        const update = db.updateTable('processes').set({ lease_until: sql<number>`${now} + ${ms}` });
        return (await update.where('id', '=', id).where('lease_until', '>', now).executeTakeFirst()).numUpdatedRows > 0;
      },
      async end(id): Promise<void> {
        await db.deleteFrom('processes').where('id', '=', id).execute();
      },
      async list(): Promise<ProcessRecord[]> {
        const rows = (await holding.orderBy('id').execute()).filter(isLive);
        return rows.map((row) => ({ id: row.id, home: row.home, details: JSON.parse(row.details) }));
      },
    },
  };
}
