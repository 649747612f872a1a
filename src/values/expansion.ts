import { Failure } from './failure.ts';
import { stripGlob } from './glob-strip.ts';
import type { Lookup } from './lookup.ts';
import type { Token } from './scan.ts';

const MAX_OPERATOR_NESTING = 64;

/** How one kind of field expands references. */
export interface FieldRules {
  /** Whether the engine expands this bare variable or operator expression. */
  expands(token: Token): boolean;
  /** Whether `\$` keeps its backslash, where no scoped reference follows. */
  readonly keepsDollarEscape: boolean;
  /** The text to insert for a token's value, escaped as the field needs. May throw. */
  insert(value: string, token: Token): string;
  /** The text for a reference with no value; `undefined` leaves it as written. May throw. */
  missing(token: Token): string | undefined;
  /** Called when the path in `$VAR.a` has no value, before `.a` is treated as plain text. May throw. */
  missingPath?(token: Token): void;
}

interface Replacement {
  readonly text: string;
  readonly end: number;
}

/** Expands the references in one field in a single pass, so an inserted value is never itself expanded. */
export class Expansion {
  private next = 0;
  private readonly appliesOperators: boolean;

  constructor(
    private readonly text: string,
    private readonly tokens: readonly Token[],
    private readonly lookup: Lookup,
    private readonly rules: FieldRules,
  ) {
    this.appliesOperators = !tokens.some(
      (token) =>
        token.kind === 'operator' &&
        !token.escaped &&
        rules.expands(token) &&
        needsShell(lookup.variable(token.name), token.operator),
    );
  }

  async result(): Promise<string> {
    return this.expand(0, this.text.length, 0);
  }

  private async expand(from: number, to: number, depth: number): Promise<string> {
    if (depth > MAX_OPERATOR_NESTING) {
      throw new Failure(`variable expressions are nested past the limit of ${MAX_OPERATOR_NESTING} levels`);
    }
    let result = '';
    let copied = from;
    let keptUntil = from;
    for (let token = this.take(to); token; token = this.take(to)) {
      if (token.start < copied) continue;
      if (token.escaped) {
        if (token.kind !== 'scoped' && this.rules.keepsDollarEscape) continue;
        result += this.text.slice(copied, token.start - 1);
        copied = token.start;
        continue;
      }
      const isBare = token.kind === 'variable' || token.kind === 'operator';
      if (isBare && token.start < keptUntil) continue;
      const replacement = await this.replace(token, depth);
      if (replacement) {
        result += this.text.slice(copied, token.start) + replacement.text;
        copied = replacement.end;
      } else if (token.kind === 'operator' && this.appliesOperators) {
        keptUntil = token.end;
      }
    }
    return result + this.text.slice(copied, to);
  }

  private take(before: number): Token | undefined {
    const token = this.tokens[this.next];
    if (!token || token.start >= before) return undefined;
    this.next++;
    return token;
  }

  private async replace(token: Token, depth: number): Promise<Replacement | undefined> {
    if (token.kind === 'dollar') return undefined;
    // A value inside an operand is escaped once, as part of the outermost expression's result.
    const insert = (value: string): string => (depth === 0 ? this.rules.insert(value, token) : value);
    if (token.kind === 'variable' && token.selector) {
      const value = await this.lookup.dotted(token.name, token.selector);
      if (value !== undefined) return { text: insert(value), end: token.end + token.selector.length };
      if (this.rules.expands(token)) this.rules.missingPath?.(token);
    }
    if ((token.kind === 'variable' || token.kind === 'operator') && !this.rules.expands(token)) return undefined;
    const value = await this.valueOf(token, depth);
    const text = value === undefined ? this.rules.missing(token) : insert(value);
    return text === undefined ? undefined : { text, end: token.end };
  }

  private async valueOf(token: Exclude<Token, { kind: 'dollar' }>, depth: number): Promise<string | undefined> {
    if (token.kind === 'scoped') return this.lookup.scoped(token.path);
    if (token.kind === 'dotted') return this.lookup.dotted(token.name, token.selector);
    const value = this.lookup.variable(token.name);
    if (token.kind === 'variable' || value === undefined) return value;
    if (!this.appliesOperators) return undefined;
    return applyOperator(value, token.operator, () => this.expand(token.operandStart, token.end - 1, depth + 1));
  }
}

/** Applies the operator of `${V<operator><operand>}` to a variable that exists. `undefined` when it is malformed. */
async function applyOperator(
  value: string,
  operator: string,
  operand: () => Promise<string>,
): Promise<string | undefined> {
  switch (operator) {
    case 'length':
      return String([...value].length);
    case ':-':
      return value === '' ? operand() : value;
    case ':+':
      return value === '' ? '' : operand();
    case '+':
      return operand();
    case ':':
      return sliceBytes(value, await operand());
    case '#':
    case '##':
    case '%':
    case '%%':
      return stripGlob(value, await operand(), { suffix: operator[0] === '%', longest: operator.length === 2 });
    default:
      return value;
  }
}

/** In a shell, `${V:?}` would fail and `${V:=}` would assign. The engine does neither. */
function needsShell(value: string | undefined, operator: string): boolean {
  return value === '' && (operator === ':?' || operator === ':=');
}

function sliceBytes(value: string, bounds: string): string | undefined {
  const numbers = bounds.split(':').map((bound) => Number(/^\(?([+-]?\d+)\)?$/.exec(bound.trim())?.[1]));
  const [offset = 0, length] = numbers;
  if (numbers.length > 2 || numbers.some(Number.isNaN)) return undefined;
  const rest = new TextEncoder().encode(value).subarray(offset);
  return new TextDecoder('utf-8', { ignoreBOM: true }).decode(rest.subarray(0, length));
}
