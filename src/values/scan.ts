import { fieldOfAlias } from './context-fields.ts';

interface TokenPosition {
  /** The offset of the `$`. */
  readonly start: number;
  readonly end: number;
  /** An odd run of backslashes stands before it. */
  readonly escaped: boolean;
  /** It stands inside a closed pair of single quotes. */
  readonly singleQuoted: boolean;
}

type TokenSyntax =
  /** `${params.x}`, `${run.id}` */
  | { readonly kind: 'scoped'; readonly path: readonly string[] }
  /** `${id.stdout}`, `${VAR.list[0]}` */
  | { readonly kind: 'dotted'; readonly name: string; readonly selector: string }
  /** `$VAR`, `${VAR}`, `$1`. The `selector` of `$VAR.a` lies past `end`, since it may be the rest of a file name. */
  | { readonly kind: 'variable'; readonly name: string; readonly selector?: string }
  /** `${VAR:-word}`, and `${#VAR}` as the operator `length`. The tokens of its operand follow it. */
  | { readonly kind: 'operator'; readonly name: string; readonly operator: string; readonly operandStart: number }
  /** A `$` that begins none of these. */
  | { readonly kind: 'dollar' };

export type Token = TokenPosition & TokenSyntax;

const SCOPED =
  /^(?:params|(?:params|consts)\.[A-Za-z]\w*|env\.[A-Za-z_]\w*|steps\.[A-Za-z]\w*\.outputs\.[A-Za-z]\w*|foreach\.[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)?|context\.[A-Za-z][\w.]*)$/;

// No pattern reads past the next `${`, and the unbraced one not past the next `$`. That keeps a scan linear.
const BRACED = /\$\{([A-Za-z_]\w*|\d+)(\.[^{}]+)?\}/y;
const LENGTH = /\$\{#([A-Za-z_]\w*|\d+)\}/y;
const OPERATOR = /\$\{([A-Za-z_]\w*|\d+)(:?[-+?=]|##?|%%?|:)/y;
const UNBRACED = /\$([A-Za-z_]\w*|\d+(?!\w))(?:(\.[\w.[\]]+)(?!\S))?/y;

/** Every `$` of a text, in order, with what it begins. */
export function scan(text: string): Token[] {
  const tokens: Token[] = [];
  let start = text.indexOf('$');
  if (start < 0) return tokens;
  const isSingleQuoted = singleQuoteTracker(text);
  const closers = matchBraces(text);
  while (start >= 0) {
    const syntax = syntaxAt(text, start, closers);
    tokens.push({ start, escaped: isEscaped(text, start), singleQuoted: isSingleQuoted(start), ...syntax });
    start = text.indexOf('$', syntax.kind === 'operator' ? syntax.operandStart : syntax.end);
  }
  return tokens;
}

export function isEscaped(text: string, offset: number): boolean {
  let first = offset;
  while (text[first - 1] === '\\') first--;
  return (offset - first) % 2 === 1;
}

export function isPositional(name: string): boolean {
  return /^\d/.test(name);
}

function syntaxAt(text: string, start: number, closers: ReadonlyMap<number, number>): TokenSyntax & { end: number } {
  const braced = matchAt(BRACED, text, start);
  if (braced) {
    const [whole, name = '', selector] = braced;
    const end = start + whole.length;
    const path = scopedPath(name + (selector ?? ''));
    if (path) return { kind: 'scoped', path, end };
    return selector ? { kind: 'dotted', name, selector, end } : { kind: 'variable', name, end };
  }
  const length = matchAt(LENGTH, text, start);
  if (length) {
    const end = start + length[0].length;
    return { kind: 'operator', name: length[1] ?? '', operator: 'length', operandStart: end - 1, end };
  }
  const head = matchAt(OPERATOR, text, start);
  const closer = closers.get(start);
  if (head && closer !== undefined) {
    const [whole, name = '', operator = ''] = head;
    return { kind: 'operator', name, operator, operandStart: start + whole.length, end: closer + 1 };
  }
  const [, name, selector] = matchAt(UNBRACED, text, start) ?? [];
  return name ? { kind: 'variable', name, selector, end: start + 1 + name.length } : { kind: 'dollar', end: start + 1 };
}

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

function scopedPath(inner: string): string[] | undefined {
  if (SCOPED.test(inner)) return inner.split('.');
  const field = fieldOfAlias(inner);
  return field ? ['context', ...field.split('.')] : undefined;
}

/** The offset of the `}` that closes each `${`. */
function matchBraces(text: string): Map<number, number> {
  const closers = new Map<number, number>();
  const open: number[] = [];
  for (const { 0: mark, index } of text.matchAll(/\$\{|\}/g)) {
    if (mark !== '}') open.push(index);
    else if (open.length > 0) closers.set(open.pop() as number, index);
  }
  return closers;
}

/** Returns a test of whether an offset is inside single quotes. Call it with increasing offsets. */
function singleQuoteTracker(text: string): (offset: number) => boolean {
  let open = -1;
  let close = -1;
  return (offset) => {
    while (close < offset) {
      open = text.indexOf("'", close + 1);
      while (open >= 0 && !opensQuote(text, open)) open = text.indexOf("'", open + 1);
      close = open < 0 ? -1 : text.indexOf("'", open + 1);
      if (close < 0) open = close = Number.POSITIVE_INFINITY;
    }
    return open < offset;
  };
}

/** An apostrophe is not a quote, or "don't" and "it's" in a prompt would hide the variables between them. */
function opensQuote(text: string, offset: number): boolean {
  const isApostrophe = offset > 0 && /^[\p{L}\d}]'[\p{L}\s]/u.test(text.slice(offset - 1, offset + 2));
  return !isApostrophe && !isEscaped(text, offset);
}
