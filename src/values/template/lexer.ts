import { TemplateFailure } from './syntax.ts';

export interface LexerToken {
  readonly kind: 'text' | 'open' | 'close' | 'end' | 'mark' | ActionTokenKind;
  readonly text: string;
  readonly offset: number;
  readonly followsSpace?: boolean;
}

type ActionTokenKind = 'string' | 'character' | 'number' | 'field' | 'variable' | 'word';

const SPACE = ' \t\r\n';
const UNTERMINATED = new Map([
  ['"', 'quoted string'],
  ['`', 'raw quoted string'],
  ["'", 'character constant'],
]);

export function lex(source: string): LexerToken[] {
  const tokens: LexerToken[] = [];
  let offset = 0;
  while (offset < source.length) {
    const open = source.indexOf('{{', offset);
    const trims = open >= 0 && matchAt(/\{\{-[ \t\r\n]/y, source, open) !== undefined;
    let textEnd = open < 0 ? source.length : open;
    while (trims && textEnd > offset && SPACE.includes(source.charAt(textEnd - 1))) textEnd--;
    if (textEnd > offset) tokens.push({ kind: 'text', text: source.slice(offset, textEnd), offset });
    if (open < 0) break;
    const inside = open + (trims ? 4 : 2);
    offset = source.startsWith('/*', inside) ? skipComment(source, inside) : lexAction(source, inside, tokens);
  }
  tokens.push({ kind: 'end', text: '', offset: source.length });
  return tokens;
}

function matchAt(sticky: RegExp, source: string, offset: number): string | undefined {
  sticky.lastIndex = offset;
  return sticky.exec(source)?.[0];
}

/** The closing braces, with the space that they trim. */
function closeAt(source: string, offset: number): string | undefined {
  return matchAt(/\}\}|[ \t\r\n]-\}\}[ \t\r\n]*/y, source, offset);
}

function skipComment(source: string, start: number): number {
  const end = source.indexOf('*/', start + 2);
  if (end < 0) throw new TemplateFailure('unclosed comment', start);
  const close = closeAt(source, end + 2);
  if (close === undefined) throw new TemplateFailure('comment ends before closing delimiter', end);
  return end + 2 + close.length;
}

function lexAction(source: string, start: number, tokens: LexerToken[]): number {
  tokens.push({ kind: 'open', text: '{{', offset: start });
  let followsSpace = false;
  for (let offset = start; offset < source.length; ) {
    const close = closeAt(source, offset);
    if (close !== undefined) {
      tokens.push({ kind: 'close', text: '}}', offset });
      return offset + close.length;
    }
    const token = SPACE.includes(source.charAt(offset)) ? undefined : tokenAt(source, offset);
    if (token) tokens.push({ kind: token.kind, text: token.text, offset, followsSpace });
    followsSpace = !token;
    offset += token?.text.length ?? 1;
  }
  throw new TemplateFailure('unclosed action', start);
}

function tokenAt(source: string, offset: number): Pick<LexerToken, 'kind' | 'text'> {
  const first = source.charAt(offset);
  if (UNTERMINATED.has(first)) return { kind: first === "'" ? 'character' : 'string', text: quotedAt(source, offset) };
  // Anything that looks like a number is one token. `parseNumber` validates it later.
  const number = matchAt(/(?:[-+\d]|\.\d)(?:[eEpP][-+]|[\w.])*/y, source, offset);
  if (number) return { kind: 'number', text: number };
  const name = matchAt(/[.$\p{L}_][\p{L}\p{Nd}_]*/uy, source, offset);
  if (name) {
    const end = offset + name.length;
    if (matchAt(/[ \t\r\n.,|:()]|\}\}|$/y, source, end) === undefined) throw badCharacter(source, end);
    if (first === '.') return { kind: name === '.' ? 'mark' : 'field', text: name };
    return { kind: first === '$' ? 'variable' : 'word', text: name };
  }
  const mark = matchAt(/:=|[=|(),]/y, source, offset);
  if (mark) return { kind: 'mark', text: mark };
  throw badCharacter(source, offset);
}

function badCharacter(source: string, offset: number): TemplateFailure {
  const character = String.fromCodePoint(source.codePointAt(offset) ?? 0);
  const hint = character === '-' ? '; read a key that has a dash with index, as in index . "a-b"' : '';
  return new TemplateFailure(`bad character ${JSON.stringify(character)}${hint}`, offset);
}

function quotedAt(source: string, start: number): string {
  const quote = source.charAt(start);
  for (let offset = start + 1; offset < source.length; offset++) {
    if (source[offset] === quote) return source.slice(start, offset + 1);
    if (quote === '`') continue;
    if (source[offset] === '\\') offset++;
    if (source[offset] === '\n') break;
  }
  throw new TemplateFailure(`unterminated ${UNTERMINATED.get(quote)}`, start);
}

export class TokenReader {
  #index = 0;

  constructor(private readonly tokens: readonly LexerToken[]) {}

  /** Past the last token, it keeps giving the `end` token. */
  peek(ahead = 0): LexerToken {
    return this.tokens[Math.min(this.#index + ahead, this.tokens.length - 1)] as LexerToken;
  }

  next(): LexerToken {
    const token = this.peek();
    this.#index++;
    return token;
  }

  /** Takes the next token only if it is this word or mark. */
  accept(text: string): boolean {
    const found = this.peek().text === text;
    if (found) this.#index++;
    return found;
  }

  expect(text: string, context: string): void {
    if (!this.accept(text)) throw unexpected(this.peek(), context);
  }
}

export function unexpected(token: LexerToken, context: string): TemplateFailure {
  return new TemplateFailure(`unexpected ${token.text} in ${context}`, token.offset);
}
