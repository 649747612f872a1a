import type { CompiledQuery, DatabaseConnection, Driver, QueryResult, TransactionSettings } from 'kysely';
import type { Pool, PoolClient } from 'pg';

/** Any number will do, as long as every process has the same. */
const WRITER_LOCK = 0x72_65_70_72;

type Explain = (error: unknown) => unknown;

/** Every numeric column is whole, and PostgreSQL refuses a fraction, which a duration may have. Up, so that nothing is due early. */
function asStored(value: unknown): unknown {
  return typeof value === 'number' ? Math.ceil(value) : value;
}

class Connection implements DatabaseConnection {
  /** A query got no answer, so the next one might get that one's. */
  isBroken = false;

  constructor(
    readonly client: PoolClient,
    private readonly explain: Explain,
  ) {}

  executeQuery<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    return this.run(sql, parameters);
  }

  streamQuery(): never {
    throw new Error('the store does not stream queries');
  }

  async run<Row>(sql: string, parameters: readonly unknown[] = []): Promise<QueryResult<Row>> {
    try {
      const { rows = [], rowCount } = await this.client.query(sql, parameters.map(asStored));
      return { rows, numAffectedRows: BigInt(rowCount ?? 0) };
    } catch (error) {
      this.isBroken ||= !(error instanceof Error && 'severity' in error && error.severity === 'ERROR');
      throw this.explain(error);
    }
  }
}

/**
 * Transactions take turns, as they do on SQLite, so that the same queries are right on both. One that names an
 * isolation level says that it needs no turn: it changes a single run, under a comparison of its own.
 */
export class PostgresDriver implements Driver {
  constructor(
    private readonly pool: Pool,
    private readonly explain: Explain,
  ) {}

  async init(): Promise<void> {}

  async acquireConnection(): Promise<Connection> {
    try {
      return new Connection(await this.pool.connect(), this.explain);
    } catch (error) {
      throw this.explain(error);
    }
  }

  async releaseConnection(connection: Connection): Promise<void> {
    connection.client.release(connection.isBroken);
  }

  async beginTransaction(connection: Connection, { isolationLevel }: TransactionSettings): Promise<void> {
    const begin = 'begin isolation level read committed';
    try {
      await connection.run(isolationLevel ? begin : `${begin}; select pg_advisory_xact_lock(${WRITER_LOCK})`);
    } catch (error) {
      connection.isBroken = true;
      throw error;
    }
  }

  async commitTransaction(connection: Connection): Promise<void> {
    await connection.run('commit');
  }

  /** Closing a broken connection rolls back too. */
  async rollbackTransaction(connection: Connection): Promise<void> {
    if (!connection.isBroken) await connection.run('rollback');
  }

  destroy(): Promise<void> {
    return this.pool.end();
  }
}
