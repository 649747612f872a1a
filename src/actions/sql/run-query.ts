import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { makeDirs } from '../../process/make-dirs.ts';
import { messageOf } from '../../values/failure.ts';
import type { Attempt } from '../action.ts';
import { ifPresent, physicalPath, resolvePath } from '../paths.ts';
import { writeAtomically } from '../write-atomically.ts';
import { FILE_PREFIX } from './actions.ts';
import type { Connection, Statement } from './drivers/connection.ts';
import { type RowFormat, rowFormat } from './format-rows.ts';
import type { QueryInputs } from './inputs.ts';
import { readText } from './read-text.ts';
import { commit, failWith, report, withConnection } from './session.ts';
import { bindScript } from './text/bind.ts';
import type { Dialect } from './text/tokens.ts';

export async function runQuery(dialect: Dialect, inputs: QueryInputs, attempt: Attempt): Promise<void> {
  const statements = await bindScript(await writtenSql(inputs, attempt), dialect, inputs.params, attempt.scope);
  const file = inputs.output_file && (await physicalPath(resolvePath(inputs.output_file, attempt)));
  if (file) makeDirs(dirname(file));
  await withConnection(dialect, inputs, attempt, async (connection, signal) => {
    const output = runScript(statements, connection, inputs, attempt);
    const finish = (): Promise<void> => commit(connection, inputs);
    if (file) {
      const mode = (await ifPresent(stat(file)))?.mode;
      return writeAtomically(file, output, { mode, signal, beforeReplacing: finish });
    }
    for await (const text of output) attempt.stdout(text);
    await finish();
  });
}

/** `inputs.query` has values pasted into it, so it serves only as the path of a file. */
async function writtenSql({ query }: QueryInputs, attempt: Attempt): Promise<string> {
  const written = String(attempt.writtenInputs?.query);
  if (!written.startsWith(FILE_PREFIX)) return written;
  const path = resolvePath(query.slice(FILE_PREFIX.length).trim(), attempt);
  let sql = '';
  for await (const text of readText(path, attempt.signal)) sql += text;
  return sql;
}

async function* runScript(
  statements: readonly Statement[],
  connection: Connection,
  inputs: QueryInputs,
  attempt: Attempt,
): AsyncIterable<string> {
  for (const [index, statement] of statements.entries()) {
    const startedAt = new Date();
    const hash = createHash('sha256').update(statement.pieces.join('')).digest('hex').slice(0, 16);
    try {
      const counts = yield* runStatement(statement, connection, inputs);
      report(attempt, startedAt, { query_hash: hash, status: 'success', ...counts });
    } catch (error) {
      report(attempt, startedAt, { query_hash: hash, status: 'error', error: attempt.mask(messageOf(error)) });
      failWith(`statement ${index + 1} failed`)(error);
    }
  }
}

async function* runStatement(
  statement: Statement,
  connection: Connection,
  inputs: QueryInputs,
): AsyncGenerator<string, Record<string, number | boolean>> {
  const limit = inputs.max_rows || Number.POSITIVE_INFINITY;
  let format: RowFormat | undefined;
  let returned = 0;
  let affected = 0;
  let isCut = false;
  for await (const batch of connection.run(statement)) {
    affected += batch.affected;
    if (batch.columns.length === 0) continue;
    const isFirst = !format;
    format ??= rowFormat(batch.columns, inputs);
    const { start, row } = format;
    isCut = returned + batch.rows.length > limit;
    const lines = batch.rows.slice(0, limit - returned).map((cells) => row(cells, returned++));
    yield (isFirst ? start : '') + lines.join('');
    if (isCut) break;
  }
  if (format) yield format.end(returned);
  return {
    ...(affected > 0 && { rows_affected: affected }),
    ...(returned > 0 && { rows_returned: returned }),
    ...(isCut && { truncated: true }),
  };
}
