import type { Token } from './lexer.ts';
import { TemplateFailure } from './syntax.ts';

export class TokenReader {
  #index = 0;

  constructor(private readonly tokens: readonly Token[]) {}

  /** Past the last token, it keeps giving the `end` token. */
  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.#index + ahead, this.tokens.length - 1)] as Token;
  }

  next(): Token {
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

export function unexpected(token: Token, context: string): TemplateFailure {
  return new TemplateFailure(`unexpected ${token.text} in ${context}`, token.offset);
}
