import { once } from 'node:events';
import pg, { type Client, type QueryResult } from 'pg';
import Cursor from 'pg-cursor';
import { Failure, hasCode, messageOf } from '../../../values/failure.ts';
import type { Attempt } from '../../action.ts';
import { resolvePath } from '../../paths.ts';
import { sleep } from '../../sleep.ts';
import type { ConnectionInputs } from '../inputs.ts';
import {
  BATCH_ROWS,
  type Batch,
  type Cell,
  type Connection,
  type Isolation,
  Numeral,
  quoteName,
  type Statement,
  type Value,
} from './connection.ts';
import { cellParser } from './postgres-cells.ts';
import { type PostgresTarget, parseDsn } from './postgres-dsn.ts';

const CONNECT_ATTEMPTS = 30;
const STARTING_UP = '57P03';
const UNKNOWN_PARAMETER_TYPE = '42P18';
const CANCEL_WAIT_MS = 2000;

export async function openPostgres(
  inputs: ConnectionInputs,
  attempt: Attempt,
  signal: AbortSignal,
): Promise<Connection> {
  const target = parseDsn(inputs.dsn.trim(), {
    variable: (name) => attempt.scope.variables.get(name) ?? attempt.hostVariables.get(name),
    resolvePath: (path) => resolvePath(path, attempt),
  });
  const connection = new PostgresConnection(await connectPatiently(target, attempt, signal), signal);
  try {
    await connection.setUp(target.settings, inputs.advisory_lock);
    return connection;
  } catch (error) {
    await connection.close();
    throw error;
  }
}

/** Waits for a server that is still starting, but not for a password to become right. */
async function connectPatiently(target: PostgresTarget, attempt: Attempt, signal: AbortSignal): Promise<Client> {
  for (let tries = 1; ; tries++) {
    try {
      return await connect(target, signal);
    } catch (error) {
      signal.throwIfAborted();
      const reason = messageOf(error instanceof AggregateError ? error.errors[0] : error);
      if (!mayBeStarting(error)) throw new Failure(`failed to connect to PostgreSQL: ${reason}`);
      if (tries === CONNECT_ATTEMPTS) throw new Failure(`failed to connect after ${tries} attempts: ${reason}`);
      if (tries === 1) attempt.notice(`waiting for PostgreSQL: ${reason}`);
      await sleep(1000, signal);
    }
  }
}

/** A container's published port accepts connections and drops them, until the server behind it listens. */
function mayBeStarting(error: unknown): boolean {
  const isDropped = /^(?:Connection terminated unexpectedly|connect ENOENT )/.test(messageOf(error));
  return isDropped || hasCode(error, 'ECONNREFUSED', 'ECONNRESET', 'EPIPE', STARTING_UP);
}

async function connect(target: PostgresTarget, signal: AbortSignal): Promise<Client> {
  const [connectionString, ...others] = target.urls;
  const connectionTimeoutMillis = target.connectTimeoutSec * 1000;
  const client = new pg.Client({ connectionString, connectionTimeoutMillis, fallback_application_name: 'reprise' });
  const hangUp = (): void => void client.connection.stream.destroy();
  // A lost connection also fails the query that is running, or the next one.
  client.on('error', () => {});
  signal.addEventListener('abort', hangUp);
  try {
    await client.connect();
    return client;
  } catch (error) {
    hangUp();
    if (others.length === 0 || !messageOf(error).includes('does not support SSL')) throw error;
    return await connect({ ...target, urls: others }, signal);
  } finally {
    signal.removeEventListener('abort', hangUp);
  }
}

/** The parts of the driver that a cancel request needs, which its types leave out. */
interface Cancellable {
  readonly processID: number;
  readonly secretKey: number;
}
interface CancelChannel {
  connect(portOrPath: number | string, host?: string): void;
  cancel(processID: number, secretKey: number): void;
}

class PostgresConnection implements Connection {
  private isBusy = false;

  constructor(
    private readonly client: Client,
    private readonly signal: AbortSignal,
  ) {}

  async setUp(settings: ReadonlyMap<string, string>, lock?: string): Promise<void> {
    for (const setting of settings) await this.query('SELECT set_config($1, $2, false)', setting);
    await this.query('SET DateStyle = ISO; SET standard_conforming_strings = on');
    // With this the server ends a statement whose engine has died. Older servers, and some systems, lack it.
    await this.query("SET client_connection_check_interval = '1s'").catch(() => this.signal.throwIfAborted());
    if (lock) await this.query('SELECT pg_advisory_lock($1)', [String(lockKey(lock))]);
  }

  async *run(statement: Statement): AsyncIterable<Batch> {
    // A literal in `concat('a')` counts as text, but a parameter there has no type until it is given one.
    const asText = new Set<number>();
    const needsSavepoint = statement.values.length > 0 && this.isInTransaction();
    if (needsSavepoint) await this.query('SAVEPOINT reprise_statement');
    for (;;) {
      try {
        yield* this.fetch(render(statement, asText), statement.values);
        break;
      } catch (error) {
        const cause = error instanceof Failure ? error.cause : undefined;
        const index = Number(/\$(\d+)/.exec(messageOf(cause))?.[1]) - 1;
        if (!hasCode(cause, UNKNOWN_PARAMETER_TYPE) || !(index in statement.values) || asText.has(index)) throw error;
        asText.add(index);
        if (needsSavepoint) await this.query('ROLLBACK TO reprise_statement');
      }
    }
    if (needsSavepoint) await this.query('RELEASE reprise_statement');
  }

  async begin(isolation: Isolation): Promise<void> {
    await this.query(isolation === 'default' ? 'BEGIN' : `BEGIN ISOLATION LEVEL ${isolation.replace('_', ' ')}`);
  }

  isInTransaction(): boolean {
    return this.client.getTransactionStatus() !== 'I';
  }

  columnsQuery(table: readonly string[]): Statement {
    const sql = `SELECT attname, format_type(atttypid, NULL), coalesce(attnum = ANY (conkey), false)
      FROM pg_attribute LEFT JOIN pg_constraint ON conrelid = attrelid AND contype = 'p'
      WHERE attnum > 0 AND NOT attisdropped AND attrelid = to_regclass(`;
    return { pieces: [sql, 0, ') ORDER BY attnum'], values: [table.map(quoteName).join('.')] };
  }

  async close(): Promise<void> {
    if (this.isBusy) await this.cancel();
    const ended = this.client.end();
    // A server that has stopped answering must not hold the step.
    const timer = setTimeout(() => this.client.connection.stream.destroy(), CANCEL_WAIT_MS);
    await ended;
    clearTimeout(timer);
  }

  private async *fetch(sql: string, values: readonly Value[]): AsyncIterable<Batch> {
    const given = values.map((value) => (value instanceof Numeral ? value.text : value));
    const cursor = new Cursor<Cell[]>(sql, given, { rowMode: 'array', types: { getTypeParser: cellParser } });
    this.client.query(cursor);
    for (let isOver = false; !isOver; ) {
      const { rows, fields, rowCount, command } = await this.wait<QueryResult<Cell[]>>((resolve, reject) =>
        cursor.read(BATCH_ROWS, (error, _rows, result) => (error ? reject(error) : resolve(result))),
      );
      isOver = Boolean(command) || rows.length < BATCH_ROWS;
      let isWanted = false;
      try {
        yield { columns: fields.map(({ name }) => name), rows, affected: fields.length > 0 ? 0 : (rowCount ?? 0) };
        isWanted = true;
      } finally {
        if (!isWanted && !isOver) await this.wait<void>((resolve) => cursor.close(() => resolve()));
      }
    }
  }

  private query(sql: string, values?: string[]): Promise<unknown> {
    return this.wait((resolve, reject) => this.client.query(sql, values).then(resolve, reject));
  }

  /**
   * Waits for one answer, or a stop. It listens for errors itself, because a cursor misses those that come with the
   * commit after its last row, such as a deferred constraint's.
   */
  private async wait<T>(ask: (resolve: (value: T) => void, reject: (error: unknown) => void) => unknown): Promise<T> {
    const { client, signal } = this;
    signal.throwIfAborted();
    let fail: (error: unknown) => void = () => {};
    const answer = new Promise<T>((resolve, reject) => {
      fail = reject;
      ask(resolve, reject);
    });
    signal.addEventListener('abort', fail);
    client.on('error', fail).connection.on('errorMessage', fail);
    try {
      return await answer;
    } catch (error) {
      this.isBusy = signal.aborted;
      signal.throwIfAborted();
      const more = error instanceof pg.DatabaseError ? [error.detail, error.hint].filter(Boolean) : [];
      throw new Failure([messageOf(error), ...more].join('. '), { cause: error });
    } finally {
      signal.removeEventListener('abort', fail);
      client.off('error', fail).connection.off('errorMessage', fail);
    }
  }

  /** Hanging up alone would leave the statement running, and perhaps committing. */
  private async cancel(): Promise<void> {
    const { host, port, processID, secretKey } = this.client as Client & Cancellable;
    const channel = new pg.Connection() as pg.Connection & CancelChannel;
    channel.on('error', () => {}).on('connect', () => channel.cancel(processID, secretKey));
    if (host.startsWith('/')) channel.connect(`${host}/.s.PGSQL.${port}`);
    else channel.connect(port, host);
    await once(channel, 'end', { signal: AbortSignal.timeout(CANCEL_WAIT_MS) }).catch(() => {});
    channel.stream.destroy();
  }
}

function render({ pieces, values }: Statement, asText: ReadonlySet<number>): string {
  const placeholder = (index: number): string => {
    const value = values[index];
    const type = value instanceof Numeral ? numberType(value) : asText.has(index) ? 'text' : undefined;
    return type ? ` ($${index + 1}::${type}) ` : ` $${index + 1} `;
  };
  return pieces.map((piece) => (typeof piece === 'string' ? piece : placeholder(piece))).join('');
}

/** The type that the same digits would have as a literal. */
function numberType(number: Numeral): string {
  if (number.integer(32) !== undefined) return 'integer';
  return number.integer(64) === undefined ? 'numeric' : 'bigint';
}

/** 64-bit FNV-1a, signed. Dagu uses the same key, so the two exclude each other. */
export function lockKey(name: string): bigint {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(name)) hash = BigInt.asIntN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash;
}
