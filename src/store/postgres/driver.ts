import type { CompiledQuery, DatabaseConnection, Driver, QueryResult, TransactionSettings } from 'kysely';
import type { Pool, PoolClient } from 'pg';

/** Any number will do, as long as every process has the same. */
const WRITER_LOCK = 0x72_65_70_72;

type Explain = (error: unknown) => unknown;

/** Every numeric column is an integer, and a duration may have a fraction. Round up, so that nothing is due early. */
function asStored(value: unknown): unknown {
  return typeof value === 'number' ? Math.ceil(value) : value;
}

class PostgresConnection implements DatabaseConnection {
  /** Set when a query got no response, since the next query might then receive that one's. */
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
 * Transactions are serialised by an advisory lock, as on SQLite, so that the same queries are correct on both. One that
 * names an isolation level skips the lock: it changes a single run, by compare-and-swap.
 */
export class PostgresDriver implements Driver {
  constructor(
    private readonly pool: Pool,
    private readonly explain: Explain,
  ) {}

  async init(): Promise<void> {}

  async acquireConnection(): Promise<PostgresConnection> {
    try {
      return new PostgresConnection(await this.pool.connect(), this.explain);
    } catch (error) {
      throw this.explain(error);
    }
  }

  async releaseConnection(connection: PostgresConnection): Promise<void> {
    connection.client.release(connection.isBroken);
  }

  async beginTransaction(connection: PostgresConnection, { isolationLevel }: TransactionSettings): Promise<void> {
    const begin = 'begin isolation level read committed';
    try {
      await connection.run(isolationLevel ? begin : `${begin}; select pg_advisory_xact_lock(${WRITER_LOCK})`);
    } catch (error) {
      connection.isBroken = true;
      throw error;
    }
  }

  async commitTransaction(connection: PostgresConnection): Promise<void> {
    await connection.run('commit');
  }

  /** Closing a broken connection rolls back too. */
  async rollbackTransaction(connection: PostgresConnection): Promise<void> {
    if (!connection.isBroken) await connection.run('rollback');
  }

  destroy(): Promise<void> {
    return this.pool.end();
  }
}
