import { Failure } from '../../values/failure.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Attempt } from '../action.ts';
import { type Connection, execute, plain } from './drivers/connection.ts';
import type { ConnectionInputs } from './inputs.ts';
import type { Dialect } from './text/tokens.ts';

/** Lends a connection for the step's `timeout`, inside a transaction if it asks for one. `use` calls `commit`. */
export async function withConnection(
  dialect: Dialect,
  inputs: ConnectionInputs,
  attempt: Attempt,
  use: (connection: Connection, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const open =
    dialect === 'postgres'
      ? (await import('./drivers/postgres.ts')).openPostgres
      : (await import('./drivers/sqlite.ts')).openSqlite;
  attempt.signal.throwIfAborted();
  const controller = new AbortController();
  const { signal } = controller;
  const stop = (): void => controller.abort(new Failure('the step was stopped'));
  const timeOut = (): void =>
    controller.abort(new Failure(`timed out after ${inputs.timeout} s; with.timeout sets this`));
  const timer = inputs.timeout > 0 ? setTimeout(timeOut, inputs.timeout * 1000) : undefined;
  attempt.signal.addEventListener('abort', stop);
  let connection: Connection | undefined;
  try {
    connection = await open(inputs, attempt, signal);
    if (inputs.transaction) await connection.begin(inputs.isolation_level);
    await use(connection, signal);
  } catch (error) {
    throw signal.aborted && !(error instanceof Failure) ? signal.reason : error;
  } finally {
    await connection?.close();
    clearTimeout(timer);
    attempt.signal.removeEventListener('abort', stop);
  }
}

export async function commit(connection: Connection, { transaction }: ConnectionInputs): Promise<void> {
  if (!connection.isInTransaction()) return;
  if (!transaction) throw new Failure('the query began a transaction and did not commit it, so it was rolled back');
  await execute(connection, plain('COMMIT')).catch(failWith('failed to commit'));
}

/** A handler that says what was being done when a `Failure` came. */
export function failWith(context: string): (error: unknown) => never {
  return (error) => {
    throw error instanceof Failure ? new Failure(`${context}: ${error.message}`) : error;
  };
}

/** Writes one line of figures to stderr. */
export function report(attempt: Attempt, startedAt: Date, figures: JsonObject): void {
  const now = new Date();
  const times = { started_at: startedAt, finished_at: now, duration_ms: now.getTime() - startedAt.getTime() };
  attempt.stderr(`${JSON.stringify({ ...times, ...figures })}\n`);
}
