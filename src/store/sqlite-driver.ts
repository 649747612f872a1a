import type Sqlite from 'better-sqlite3';
import type { CompiledQuery, DatabaseConnection, Driver, QueryResult } from 'kysely';

const CACHED_STATEMENTS = 200;

/** Kysely's own driver prepares every statement anew and begins transactions without taking the write lock. */
export class SqliteDriver implements Driver, DatabaseConnection {
  private readonly statements = new Map<string, Sqlite.Statement>();
  private lastUser: Promise<void> = Promise.resolve();
  private release = (): void => {};

  constructor(
    private readonly db: Sqlite.Database,
    private readonly explain: (error: unknown) => unknown,
    /** Throws if the database must no longer be used. */
    private readonly check = (): void => {},
  ) {}

  async init(): Promise<void> {}

  /** There is one connection, and its users take turns. */
  async acquireConnection(): Promise<DatabaseConnection> {
    const earlier = this.lastUser;
    let release = this.release;
    this.lastUser = new Promise((resolve) => {
      release = resolve;
    });
    await earlier;
    this.release = release;
    return this;
  }

  async releaseConnection(): Promise<void> {
    this.release();
  }

  async beginTransaction(): Promise<void> {
    this.run('begin immediate');
  }

  async commitTransaction(): Promise<void> {
    this.run('commit');
  }

  async rollbackTransaction(): Promise<void> {
    // SQLite rolls back by itself after some errors, such as a full disk.
    if (this.db.inTransaction) this.run('rollback');
  }

  async destroy(): Promise<void> {
    await this.lastUser;
    this.db.close();
  }

  async executeQuery<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    return this.run(sql, parameters);
  }

  streamQuery(): never {
    throw new Error('the store does not stream queries');
  }

  private run<Row>(sql: string, parameters: readonly unknown[] = []): QueryResult<Row> {
    try {
      if (!this.db.inTransaction || sql === 'commit') this.check();
      const statement = this.statements.get(sql) ?? this.prepare(sql);
      if (statement.reader) return { rows: statement.all(parameters) as Row[] };
      return { rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) };
    } catch (error) {
      throw this.explain(error);
    }
  }

  private prepare(sql: string): Sqlite.Statement {
    if (this.statements.size >= CACHED_STATEMENTS) this.statements.clear();
    const statement = this.db.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}
