import { Failure } from '../../../values/failure.ts';
import { isPositional, scan, type Token } from '../../../values/scan.ts';
import { namePositions, takesParameters } from './positions.ts';
import { shapeOf, splitStatements } from './split.ts';
import { type Dialect, referenceEnd, type SqlToken, tokenize } from './tokens.ts';

export type TextPart = string | { readonly reference: string };

/** A place in a statement for a bound value. */
export type Binding =
  | { readonly kind: 'parameter'; readonly written: string }
  /** A string literal with references in it. `isPattern`: it is for `LIKE`, and their values are to be escaped. */
  | { readonly kind: 'text'; readonly parts: readonly TextPart[]; readonly isPattern?: boolean }
  /** A reference outside quotes. `isList`: it is all that an `IN (...)` holds. */
  | { readonly kind: 'bare'; readonly reference: string; readonly isList: boolean };

/** A statement as pieces of SQL, which only its author wrote, and bindings. */
export type Plan = readonly (string | Binding)[];

type IsReference = (token: Token) => boolean;

/** PostgreSQL's `DATE '2026-01-31'` takes only a literal, so with a parameter it becomes a cast. */
const LITERAL_TYPES = /^(?:DATE|TIME|TIMETZ|TIMESTAMP|TIMESTAMPTZ|INTERVAL|UUID|JSON|JSONB|NUMERIC|INET|BOOLEAN)$/;

/**
 * Splits a script, and finds what is to be bound. It fails for a reference that cannot be.
 * `$NAME` has other meanings in SQL, so it is a reference only if `isVariable` says so. `$1` never is here.
 */
export function planScript(sql: string, dialect: Dialect, isVariable: (name: string) => boolean): Plan[] {
  const statements = splitStatements(tokenize(sql, dialect, referenceTest(sql, isVariable)), dialect === 'sqlite');
  return statements.map((tokens) => planStatement(tokens, dialect, isVariable));
}

/** Consts are the author's own text, known at load, so they are the one thing that becomes SQL. */
export function withConsts(sql: string, constOf: (name: string) => string | undefined): string {
  let result = '';
  let copied = 0;
  for (const token of scan(sql)) {
    const isConst = token.kind === 'scoped' && !token.escaped && token.path[0] === 'consts';
    const value = isConst ? constOf(token.path[1] ?? '') : undefined;
    if (value === undefined) continue;
    result += sql.slice(copied, token.start) + value;
    copied = token.end;
  }
  return result + sql.slice(copied);
}

function referenceTest(text: string, isVariable: (name: string) => boolean): IsReference {
  return (token) => {
    if (token.kind === 'dollar' || token.escaped) return false;
    if (token.kind !== 'variable' || text[token.start + 1] === '{') return true;
    return !isPositional(token.name) && isVariable(token.name);
  };
}

function planStatement(tokens: readonly SqlToken[], dialect: Dialect, isVariable: (name: string) => boolean): Plan {
  const shapes = tokens.map(shapeOf).filter((shape) => shape !== 'space');
  if (shapes[0] === 'COPY' && shapes.some((shape) => shape === 'STDIN' || shape === 'STDOUT')) {
    throw new Failure('COPY cannot use STDIN or STDOUT here; use postgres.import, or a SELECT with output_file');
  }
  const isBindable = takesParameters(shapes);
  const names = namePositions(shapes);
  const plan: (string | Binding)[] = [];
  let position = -1;
  for (const [index, { kind, text }] of tokens.entries()) {
    if (kind !== 'space') position++;
    const quoted = kind === 'string' || kind === 'name' ? openQuoted(text, isVariable) : undefined;
    const reference = kind === 'reference' ? text : quoted?.parts.find((part) => typeof part !== 'string')?.reference;
    if (reference === undefined) {
      plan.push(kind === 'parameter' && isBindable ? { kind, written: text } : (quoted?.text ?? text));
      continue;
    }
    const isJoined = kind === 'reference' && [tokens[index - 1], tokens[index + 1]].some(joinsName);
    if (position === 0) refuse(reference, 'a value is never run as SQL; to run a file, write file:// and its path');
    if (kind === 'name' || isJoined || names.has(position)) refuse(reference, NAME_ADVICE);
    if (!isBindable) refuse(reference, `${shapes[0]} takes no parameters; ${STATEMENT_ADVICE[dialect]}`);
    if (!quoted) {
      const isList = shapes[position - 2] === 'IN' && shapes[position - 1] === '(' && shapes[position + 1] === ')';
      plan.push({ kind: 'bare', reference, isList });
      continue;
    }
    if (!/^['$]/.test(text)) refuse(reference, 'its string has a prefix; join a plain string to it with ||');
    const type = shapes[position - 1] ?? '';
    const binding: Binding = { kind: 'text', parts: quoted.parts };
    if (dialect === 'postgres' && LITERAL_TYPES.test(type)) {
      plan.length = plan.findLastIndex((piece) => typeof piece === 'string' && piece.toUpperCase() === type);
      plan.push('CAST(', binding, ` AS ${type})`);
    } else if (isPatternAround(quoted.parts, shapes, position)) plan.push(...patternPieces(quoted.parts, dialect));
    else plan.push(binding);
  }
  return plan;
}

/** In `LIKE '%${NAME}%'` the value is text to find. Alone in its quotes, it is the pattern itself. */
function isPatternAround(parts: readonly TextPart[], shapes: readonly string[], position: number): boolean {
  const isWholePattern = !['ESCAPE', 'COLLATE', '|'].includes(shapes[position + 1] ?? '');
  return /^I?LIKE$/.test(shapes[position - 1] ?? '') && isWholePattern && parts.filter(Boolean).length > 1;
}

/** A backslash escapes in PostgreSQL's patterns. SQLite's have no such character until they are given one. */
function patternPieces(parts: readonly TextPart[], dialect: Dialect): Plan {
  if (dialect === 'postgres') return [{ kind: 'text', parts, isPattern: true }];
  const escaped = parts.map((part) => (typeof part === 'string' ? part.replaceAll('\\', '\\\\') : part));
  return [{ kind: 'text', parts: escaped, isPattern: true }, " ESCAPE '\\' "];
}

const NAME_ADVICE =
  'it stands for a name or a part of one, and only values can be bound; use a const for a name, or quotes for text';

const STATEMENT_ADVICE: Readonly<Record<Dialect, string>> = {
  postgres: "use a const, or pass the value with SELECT set_config('app.name', ...) and read it with current_setting",
  sqlite: 'use a const',
};

function refuse(reference: string, reason: string): never {
  throw new Failure(`${reference} cannot be bound: ${reason}`);
}

function joinsName(neighbour: SqlToken | undefined): boolean {
  return neighbour?.kind === 'word' || neighbour?.kind === 'reference' || neighbour?.text === '.';
}

/** The value of a quoted token as text and references, and the token itself with the escapes of references undone. */
function openQuoted(token: string, isVariable: (name: string) => boolean): { parts: TextPart[]; text: string } {
  const isDollarQuoted = token.startsWith('$');
  const opener = isDollarQuoted ? token.indexOf('$', 1) + 1 : token.search(/['"`[]/) + 1;
  const closer = isDollarQuoted ? -opener : -1;
  const body = token.slice(opener, closer);
  const isReference = referenceTest(body, isVariable);
  const parts: TextPart[] = [];
  let copied = 0;
  for (const found of scan(body)) {
    if (found.start < copied) continue;
    // Any other `\$` is the string's own, as in a regular expression.
    if (found.escaped && isReference({ ...found, escaped: false })) {
      parts.push(body.slice(copied, found.start - 1));
      copied = found.start;
    } else if (isReference(found)) {
      parts.push(body.slice(copied, found.start), { reference: body.slice(found.start, referenceEnd(found)) });
      copied = referenceEnd(found);
    }
  }
  parts.push(body.slice(copied));
  return {
    parts: parts.map((part) => (typeof part === 'string' && !isDollarQuoted ? part.replaceAll("''", "'") : part)),
    text: token.slice(0, opener) + parts.join('') + token.slice(closer),
  };
}
