import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { sqliteLibrary } from '../../../store/sqlite-binding.ts';
import { Failure } from '../../../values/failure.ts';
import { BATCH_ROWS } from './connection.ts';

export type SqliteValue = null | string | number | bigint | Uint8Array;

export type Request =
  | { readonly open: string; readonly options: object; readonly pragmas: readonly string[]; readonly lock?: string }
  | { readonly sql: string; readonly values: readonly SqliteValue[] }
  | { readonly rows: 'more' | 'enough' };

export interface Reply {
  readonly error?: string;
  readonly columns?: readonly string[];
  readonly rows?: readonly (readonly SqliteValue[])[];
  readonly affected?: number;
  readonly hasMore?: boolean;
  readonly inTransaction?: boolean;
}

/**
 * A string, as jq's thread is, because the product is one bundle. The lock file is a database too, which gives a lock
 * that the system lets go of when this process ends. The thread ends a statement whose engine has died.
 */
const SOURCE = `
  const Database = require(process.argv[1]);
  const watch = 'setInterval(() => process.ppid === ' + process.ppid + ' || process.kill(process.pid, 9), 500)';
  new (require('node:worker_threads').Worker)(watch, { eval: true, execArgv: [] }).unref();
  let database, lock, cursor, columns, sql, statement;

  function open(request) {
    try {
      lock = request.lock && new Database(request.lock, { timeout: 60000 });
      lock?.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    } catch (error) {
      throw error.code === 'SQLITE_BUSY' ? new Error('database is locked by another process') : error;
    }
    database = new Database(request.open, request.options).defaultSafeIntegers();
    for (const pragma of request.pragmas) database.pragma(pragma);
  }

  function start(request) {
    // A pragma acts when it is prepared, and only an import repeats a statement, which then has values.
    if (request.sql !== sql || request.values.length === 0) statement = database.prepare(request.sql);
    sql = request.sql;
    if (!statement.reader) return { affected: statement.run(request.values).changes };
    columns = statement.columns().map((column) => column.name);
    cursor = statement.raw().iterate(request.values);
    return read();
  }

  function read() {
    const rows = [];
    for (let size = 0; rows.length < ${BATCH_ROWS} && size < 2 ** 20; ) {
      const { done, value } = cursor.next();
      if (done) return { columns, rows };
      rows.push(value);
      for (const cell of value) size += cell?.length ?? 8;
    }
    return { columns, rows, hasMore: true };
  }

  // A statement that writes commits at its end, and only running it to there reports a failure to commit.
  function skipRest() {
    if (statement.readonly) cursor.return();
    else while (!cursor.next().done);
  }

  process.on('message', (request) => {
    try {
      const act = request.open ? open : request.sql ? start : request.rows === 'more' ? read : skipRest;
      process.send({ ...act(request), inTransaction: database.inTransaction });
    } catch (error) {
      process.send({ error: error.message });
    }
  });
`;

/** SQLite in a process of its own. The binding cannot interrupt a statement, and a thread inside one cannot be ended. */
export class SqliteProcess {
  private readonly ended: Promise<unknown>;
  private readonly gone = new AbortController();

  private constructor(
    private readonly child: ChildProcess,
    private readonly signal: AbortSignal,
  ) {
    this.ended = once(child, 'exit')
      .catch(() => {})
      .then(() => this.gone.abort());
    child.on('error', () => {});
    signal.addEventListener('abort', () => child.kill('SIGKILL'), { signal: this.gone.signal });
  }

  static async start(cwd: string, signal: AbortSignal): Promise<SqliteProcess> {
    const args = ['-e', SOURCE, await sqliteLibrary()];
    signal.throwIfAborted();
    const child = spawn(process.execPath, args, {
      cwd,
      env: { TMPDIR: process.env.TMPDIR, TZ: process.env.TZ },
      // A Ctrl-C is the engine's to act on.
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
    });
    return new SqliteProcess(child, signal);
  }

  async ask(request: Request): Promise<Reply> {
    this.child.send(request, () => {});
    const [reply]: Reply[] = await once(this.child, 'message', { signal: this.gone.signal }).catch(() => []);
    this.signal.throwIfAborted();
    if (!reply) throw new Failure(`SQLite's process ended (${this.child.signalCode ?? this.child.exitCode})`);
    if (reply.error !== undefined) throw new Failure(reply.error);
    return reply;
  }

  /** With nothing left to listen to, the process closes its databases and exits. */
  async close(): Promise<void> {
    if (this.child.connected) this.child.disconnect();
    await this.ended;
  }
}
