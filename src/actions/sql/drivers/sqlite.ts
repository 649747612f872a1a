import { makeDirs } from '../../../process/make-dirs.ts';
import { Failure } from '../../../values/failure.ts';
import type { Attempt } from '../../action.ts';
import { physicalPath, resolvePath } from '../../paths.ts';
import type { ConnectionInputs } from '../inputs.ts';
import { type Batch, type Cell, type Connection, Numeral, type Statement, type Value } from './connection.ts';
import { withResolvedFile } from './sqlite-files.ts';
import { type Reply, type Request, SqliteProcess, type SqliteValue } from './sqlite-process.ts';

const MEMORY = ':memory:';

export async function openSqlite(inputs: ConnectionInputs, attempt: Attempt, signal: AbortSignal): Promise<Connection> {
  const { file, mode, pragmas } = parseDsn(inputs.dsn.trim());
  const isInMemory = file === MEMORY || mode === 'memory';
  const path = isInMemory ? MEMORY : await physicalPath(resolvePath(file, attempt));
  const lock = inputs.file_lock && !isInMemory ? resolvePath(`${path}.lock`, attempt) : undefined;
  const options = { readonly: mode === 'ro', fileMustExist: mode === 'rw', timeout: 5000 };
  makeDirs(attempt.cwd);
  const connection = new SqliteConnection(await SqliteProcess.start(attempt.cwd, signal), options.readonly, attempt);
  try {
    await connection.ask({ open: path, options, lock, pragmas: ['foreign_keys = ON', ...pragmas] });
    return connection;
  } catch (error) {
    await connection.close();
    throw error instanceof Failure ? new Failure(`failed to open ${path}: ${error.message}`) : error;
  }
}

function parseDsn(dsn: string): { file: string; mode: string; pragmas: string[] } {
  if (/^(?!file:)\w+:\/\/|\bpassword=/.test(dsn)) throw new Failure('with.dsn names a server, and SQLite needs a file');
  const [, scheme, name = '', query] = /^(file:(?:\/\/(?=\/))?)?([^?]*)(?:\?(.*))?$/s.exec(dsn) ?? [];
  const options = new URLSearchParams(query);
  const mode = options.get('mode') ?? 'rwc';
  if (!['ro', 'rw', 'rwc', 'memory'].includes(mode)) throw new Failure('with.dsn: mode must be ro, rw, rwc or memory');
  if (name === '' && mode !== 'memory') throw new Failure('with.dsn names no file');
  const pragmas = [...options].flatMap(([key, value]) => {
    if (key === 'mode' || key === 'cache') return [];
    const pragma = key === '_pragma' ? value : `${key.slice(1)}(${value})`;
    if (key.startsWith('_') && /^\w+(?:\([\w-]+\)|=[\w-]+)$/.test(pragma)) return [pragma];
    throw new Failure(`with.dsn: the option "${key}" is not mode, cache or _pragma=name(value)`);
  });
  return { file: scheme ? name.replace(/(?:%[\da-f]{2})+/gi, percentDecode) : name, mode, pragmas };
}

function percentDecode(escapes: string): string {
  return Buffer.from(escapes.replaceAll('%', ''), 'hex').toString();
}

class SqliteConnection implements Connection {
  private inTransaction = false;

  constructor(
    private readonly sqlite: SqliteProcess,
    private readonly isReadOnly: boolean,
    private readonly attempt: Attempt,
  ) {}

  async ask(request: Request): Promise<Reply> {
    const reply = await this.sqlite.ask(request);
    this.inTransaction = reply.inTransaction ?? false;
    return reply;
  }

  async *run(statement: Statement): AsyncIterable<Batch> {
    const { pieces, values } = await withResolvedFile(statement, this, this.attempt);
    const sql = pieces.map((piece) => (typeof piece === 'string' ? piece : '?')).join('');
    const bound = pieces.flatMap((piece) => (typeof piece === 'string' ? [] : [toSqlite(values[piece] ?? null)]));
    for (let request: Request = { sql, values: bound }; ; request = { rows: 'more' }) {
      const { columns = [], rows = [], affected = 0, hasMore }: Reply = await this.ask(request);
      let isWanted = false;
      try {
        yield { columns, rows: rows.map((row) => row.map(toCell)), affected };
        isWanted = true;
      } finally {
        if (!isWanted && hasMore) await this.ask({ rows: 'enough' });
      }
      if (!hasMore) return;
    }
  }

  /** SQLite is always serializable. A transaction that took its write lock late could not wait for it. */
  async begin(): Promise<void> {
    await this.ask({ sql: this.isReadOnly ? 'BEGIN' : 'BEGIN IMMEDIATE', values: [] });
  }

  isInTransaction(): boolean {
    return this.inTransaction;
  }

  columnsQuery(table: readonly string[]): Statement {
    const pieces = ['SELECT name, type, pk > 0 FROM pragma_table_info(', 0, ', ', 1, ')'];
    return { pieces, values: [table.at(-1) ?? '', table.at(-2) ?? 'main'] };
  }

  close(): Promise<void> {
    return this.sqlite.close();
  }
}

/** The binding takes every JavaScript number for a float, so an integer has to be a `bigint`. */
function toSqlite(value: Value): SqliteValue {
  if (value instanceof Numeral)
    return value.integer(64) ?? (/[.e]/i.test(value.text) ? Number(value.text) : value.text);
  if (typeof value === 'boolean' || Number.isSafeInteger(value)) return BigInt(value as number);
  return Array.isArray(value) ? JSON.stringify(value) : value;
}

function toCell(value: SqliteValue): Cell {
  if (value === null || typeof value === 'string') return value;
  if (typeof value === 'object') return `\\x${Buffer.from(value).toString('hex')}`;
  return typeof value === 'bigint' || Number.isFinite(value) ? new Numeral(String(value)) : String(value);
}
