import { randomUUID } from 'node:crypto';
import { Kysely, PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler } from 'kysely';
import pg, { type ClientConfig } from 'pg';
import { Failure, hasCode, messageOf, StoreFailure } from '../../values/failure.ts';
import { checkVersion, migrate, STORE_VERSION } from '../migrate.ts';
import type { Roots } from '../places.ts';
import { SqlStore } from '../sql-store.ts';
import type { Store } from '../store.ts';
import type { Database, Tables } from '../tables.ts';
import { PostgresDriver } from './driver.ts';
import { postgresFiles } from './files.ts';
import { leasedProcesses } from './leases.ts';
import { announcer, listenForCommits } from './notifications.ts';

const UNDEFINED_TABLE = '42P01';
const POOL_SIZE = 8;
const CONNECT_MS = 5000;
const QUERY_MS = 15_000;
/** A process that freezes inside a transaction would hold up everyone else. */
const IDLE_IN_TRANSACTION_MS = 5000;

/** The URL with no password and no options, which may hold one. Throws if it is no PostgreSQL URL. */
export function describeDatabase(url: string): string {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  // An unescaped `/`, `?` or `#` in a password ends the host early, and leaves the rest of it in what follows.
  if (
    !parsed ||
    !/^postgres(ql)?:$/.test(parsed.protocol) ||
    /@/.test(parsed.pathname + parsed.hash) ||
    /^[^=]*@/.test(parsed.search)
  ) {
    throw new Failure(
      'the database URL must look like postgres://user:password@host:5432/database, with special characters in the password percent-encoded',
    );
  }
  return `${parsed.protocol}//${parsed.username && `${parsed.username}@`}${parsed.host}${parsed.pathname}`;
}

export function connectionConfig(url: string): ClientConfig {
  return {
    connectionString: withCheckedTls(url),
    application_name: 'reprise',
    connectionTimeoutMillis: CONNECT_MS,
    query_timeout: QUERY_MS,
    idle_in_transaction_session_timeout: IDLE_IN_TRANSACTION_MS,
    keepAlive: true,
  };
}

/** pg treats these modes as `verify-full` too, but prints a long warning in every process, and plans to weaken them. */
function withCheckedTls(url: string): string {
  if (/[?&]uselibpqcompat=true\b/.test(url)) return url;
  return url.replace(/(?<=[?&]sslmode=)(prefer|require|verify-ca)\b/, 'verify-full');
}

/** 57P03 is a server that is starting or stopping. */
const AWAY_CODES = /^(ECONNREFUSED|ECONNRESET|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|EAI_AGAIN|57P03)$/;

/** Whether the database was unreachable, as opposed to giving an error that waiting will not fix. */
export function isUnreachable(error: unknown): boolean {
  if (!(error instanceof StoreFailure && error.cause instanceof Error)) return false;
  // pg gives no code to a connection that it has timed out, or that the other side has closed.
  const { cause } = error;
  return 'code' in cause ? AWAY_CODES.test(String(cause.code)) : cause.message.startsWith('Connection terminated');
}

/** `home` is `ProcessRecord.home` for this process. */
export async function openPostgresStore(url: string, home: string, roots: Roots): Promise<Store> {
  const db = await openPostgres(url);
  const self = randomUUID();
  return new SqlStore(db, {
    processes: leasedProcesses(db, home),
    roots: { ...roots, isShared: true },
    files: postgresFiles(db),
    announce: announcer(self),
    foreignCommits: listenForCommits(() => new pg.Client(connectionConfig(url)), self),
  });
}

/** Connects to the database and migrates it. */
export async function openPostgres(url: string): Promise<Database> {
  const location = describeDatabase(url);
  const explain = (error: unknown): Failure => {
    // Node gathers the errors of a name with several addresses, and gives them no message of its own.
    const message = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    const reason = /^SASL: .*client password must be/.test(message)
      ? 'it asks for a password, and the URL has none'
      : message;
    return error instanceof Failure
      ? error
      : new StoreFailure(`cannot use the store at ${location}: ${reason}`, { cause: error });
  };
  // Times and counts are 64-bit columns whose values fit a number.
  const types = new pg.TypeOverrides();
  for (const type of [pg.types.builtins.INT8, pg.types.builtins.NUMERIC]) types.setTypeParser(type, Number);
  const pool = new pg.Pool({ ...connectionConfig(url), types, max: POOL_SIZE });
  // A broken connection fails the next query that uses it. With no listener, the event would crash the process.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  const db = new Kysely<Tables>({
    dialect: {
      createDriver: (): PostgresDriver => new PostgresDriver(pool, explain),
      createAdapter: (): PostgresAdapter => new PostgresAdapter(),
      createQueryCompiler: (): PostgresQueryCompiler => new PostgresQueryCompiler(),
      createIntrospector: (kysely): PostgresIntrospector => new PostgresIntrospector(kysely),
    },
  });
  try {
    const version = await storedVersion(db);
    checkVersion(version, location);
    if (version < STORE_VERSION) await migrate(db, location, 'postgres');
    return db;
  } catch (error) {
    await db.destroy();
    throw explain(error);
  }
}

async function storedVersion(db: Database): Promise<number> {
  try {
    return (await db.selectFrom('store_version').selectAll().executeTakeFirst())?.version ?? 0;
  } catch (error) {
    if (error instanceof StoreFailure && hasCode(error.cause, UNDEFINED_TABLE)) return 0;
    throw error;
  }
}
