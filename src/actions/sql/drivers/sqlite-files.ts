import { Failure } from '../../../values/failure.ts';
import type { ExecutionContext } from '../../action.ts';
import { resolvePath } from '../../paths.ts';
import { failWith } from '../session.ts';
import { type Connection, execute, type Statement } from './connection.ts';

/**
 * `ATTACH` and `VACUUM INTO` open a file, whose path must be resolved and checked like any other of the step's.
 * It may be any expression, so SQLite is asked for its value. Each piece of a user's statement is one token.
 */
export async function withResolvedFile(
  statement: Statement,
  connection: Connection,
  context: ExecutionContext,
): Promise<Statement> {
  const { pieces, values } = statement;
  const range = fileRange(pieces);
  if (!range) return statement;
  const { rows } = await execute(connection, { pieces: ['SELECT (', ...pieces.slice(...range), ')'], values }).catch(
    failWith("the file's name must be an expression, such as 'other.db'"),
  );
  const name = rows[0]?.[0];
  if (typeof name !== 'string') throw new Failure("the file's name is not text");
  const path = name === '' || name === ':memory:' ? name : resolvePath(name, context);
  return {
    pieces: pieces.toSpliced(range[0], range[1] - range[0], ' ', values.length, ' '),
    values: [...values, path],
  };
}

function fileRange(pieces: Statement['pieces']): [start: number, end: number] | undefined {
  if (!/^(?:ATTACH|VACUUM)$/i.test(String(pieces[0]))) return undefined;
  const words = pieces.map((piece) => String(piece).toUpperCase());
  if (words[0] === 'VACUUM') return words.includes('INTO') ? [words.indexOf('INTO') + 1, words.length] : undefined;
  const end = words.lastIndexOf('AS');
  return end < 0 ? undefined : [words.lastIndexOf('DATABASE', end) + 1 || 1, end];
}
