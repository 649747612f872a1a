import { Failure } from '../../../values/failure.ts';
import { scan, type Token } from '../../../values/scan.ts';

export type Dialect = 'postgres' | 'sqlite';

export interface SqlToken {
  /** A `name` is a quoted identifier, and a `parameter` is `:name`, `$1`, `?` or the like. */
  readonly kind: 'space' | 'word' | 'name' | 'string' | 'parameter' | 'reference' | 'symbol';
  readonly text: string;
}

type Found = readonly [kind: SqlToken['kind'], end: number];

const SPACE = /\s+|--[^\r\n]*/y;
const WORD = /[\w\u0080-\uffff](?:[\w\u0080-\uffff]|\$(?!\{))*/y;
const DOLLAR_QUOTE = /\$(?:[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*)?\$/y;
const STRING_PREFIX = /(?:[EeXxBbNn]|[Uu]&)?'/y;
const PARAMETER: Readonly<Record<Dialect, RegExp>> = {
  // A colon after an operand belongs to a cast or an array slice.
  postgres: /(?<![\w:\])'"]):[A-Za-z_]\w*|\$\w+/y,
  sqlite: /[:@$]\w+|\?\d*/y,
};

/** Cuts SQL into tokens whose texts add up to it. Comments count as space. */
export function tokenize(sql: string, dialect: Dialect, isReference: (token: Token) => boolean): SqlToken[] {
  const references = new Map(scan(sql).map((token) => [token.start, token]));
  const tokens: SqlToken[] = [];
  for (let at = 0; at < sql.length; ) {
    const reference = references.get(at);
    const [kind, end] =
      enclosedAt(sql, at, dialect) ??
      (reference && isReference(reference) ? ['reference', referenceEnd(reference)] : plainAt(sql, at, dialect));
    tokens.push({ kind, text: sql.slice(at, end) });
    at = end;
  }
  return tokens;
}

export function referenceEnd(token: Token): number {
  return token.end + (token.kind === 'variable' ? (token.selector?.length ?? 0) : 0);
}

function plainAt(sql: string, at: number, dialect: Dialect): Found {
  const patterns = [
    ['space', SPACE],
    ['word', WORD],
    ['parameter', PARAMETER[dialect]],
  ] as const;
  for (const [kind, pattern] of patterns) {
    const text = matchAt(pattern, sql, at);
    if (text) return [kind, at + text.length];
  }
  return ['symbol', at + 1];
}

function enclosedAt(sql: string, at: number, dialect: Dialect): Found | undefined {
  const isPostgres = dialect === 'postgres';
  if (sql.startsWith('/*', at)) return ['space', commentEnd(sql, at, isPostgres)];
  const opener = matchAt(STRING_PREFIX, sql, at);
  if (opener) return ['string', quoteEnd(sql, at + opener.length - 1, isPostgres && /^e/i.test(opener))];
  if (sql[at] === '"' || (sql[at] === '`' && !isPostgres)) return ['name', quoteEnd(sql, at, false)];
  if (!isPostgres) return sql[at] === '[' ? ['name', endOf(']', sql, at + 1)] : undefined;
  const tag = matchAt(DOLLAR_QUOTE, sql, at);
  return tag ? ['string', endOf(tag, sql, at + tag.length)] : undefined;
}

function quoteEnd(sql: string, open: number, hasEscapes: boolean): number {
  const quote = sql[open];
  for (let at = open + 1; at < sql.length; at++) {
    if (sql[at] === quote && sql[at + 1] !== quote) return at + 1;
    if (sql[at] === quote || (hasEscapes && sql[at] === '\\')) at++;
  }
  throw unclosed('quote', sql, open);
}

function commentEnd(sql: string, open: number, nests: boolean): number {
  const marks = nests ? /\/\*|\*\//g : /\*\//g;
  marks.lastIndex = open + 2;
  for (let depth = 1; depth > 0; ) {
    const [mark] = marks.exec(sql) ?? [];
    if (!mark) throw unclosed('comment', sql, open);
    depth += mark === '/*' ? 1 : -1;
  }
  return marks.lastIndex;
}

function endOf(closer: string, sql: string, from: number): number {
  const at = sql.indexOf(closer, from);
  if (at < 0) throw unclosed('quote', sql, from);
  return at + closer.length;
}

function unclosed(what: string, sql: string, at: number): Failure {
  return new Failure(`the ${what} on line ${sql.slice(0, at).split('\n').length} of the query is never closed`);
}

function matchAt(pattern: RegExp, text: string, offset: number): string | undefined {
  pattern.lastIndex = offset;
  return pattern.exec(text)?.[0];
}
