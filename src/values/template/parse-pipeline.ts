import { type LexerToken, type TokenReader, unexpected } from './lexer.ts';
import { checkDepth } from './limits.ts';
import { parseCharacter, parseNumber, parseString } from './literals.ts';
import { type Command, type Operand, type Pipeline, TemplateFailure, type Term } from './syntax.ts';
import type { VariableScope } from './value.ts';

export interface ParseState {
  readonly tokens: TokenReader;
  readonly variables: VariableScope;
  readonly depth: number;
  /** What is wrong with calling this name, if anything. */
  checkFunction(name: string): string | undefined;
}

/** Reads up to and including `closer`. `context` names the construct in messages. */
export function parsePipeline(state: ParseState, context: string, closer = '}}'): Pipeline {
  const { tokens } = state;
  checkDepth(state.depth);
  const { offset } = tokens.peek();
  const { variables, assigns } = parseDeclaration(state, context);
  const commands: Command[] = [];
  while (!tokens.accept(closer)) {
    const command = parseCommand(state);
    const { term, fields, offset } = command.head;
    if (commands.length > 0 && fields.length === 0 && (term.kind === 'literal' || term.kind === 'dot')) {
      throw new TemplateFailure(`non executable command in pipeline stage ${commands.length + 1}`, offset);
    }
    commands.push(command);
    if (tokens.accept('|') || tokens.peek().text === closer) continue;
    if (tokens.peek().kind === 'close') throw new TemplateFailure('unclosed left paren', offset);
    throw unexpected(tokens.peek(), context);
  }
  if (commands.length === 0) throw new TemplateFailure(`missing value for ${context}`, offset);
  return { variables, assigns, commands };
}

function parseDeclaration(state: ParseState, context: string): Omit<Pipeline, 'commands'> {
  const { tokens } = state;
  const declares = tokens.peek().kind === 'variable' && [':=', '=', ','].includes(tokens.peek(1).text);
  if (!declares) return { variables: [], assigns: false };
  const variables = [tokens.next().text];
  if (context === 'range' && tokens.accept(',')) {
    if (tokens.peek().kind !== 'variable') throw unexpected(tokens.peek(), context);
    variables.push(tokens.next().text);
  }
  const operator = tokens.next();
  if (operator.text === ',') throw new TemplateFailure(`too many declarations in ${context}`, operator.offset);
  if (operator.text !== ':=' && operator.text !== '=') throw unexpected(operator, context);
  for (const name of variables) state.variables.declare(name, null);
  return { variables, assigns: operator.text === '=' };
}

function parseCommand(state: ParseState): Command {
  const { tokens } = state;
  const head = parseOperand(state);
  const args: Operand[] = [];
  while (tokens.peek().followsSpace && !['|', ')'].includes(tokens.peek().text)) args.push(parseOperand(state));
  return { head, args };
}

function parseOperand(state: ParseState): Operand {
  const { tokens } = state;
  const token = tokens.next();
  const term = parseTerm(token, state);
  const fields = token.kind === 'field' ? [token.text.slice(1)] : [];
  const takesFields = token.kind === 'field' || (term.kind !== 'literal' && term.kind !== 'dot');
  while (takesFields && tokens.peek().kind === 'field' && !tokens.peek().followsSpace) {
    fields.push(tokens.next().text.slice(1));
  }
  return { term, fields, offset: token.offset };
}

function parseTerm(token: LexerToken, state: ParseState): Term {
  const { kind, text, offset } = token;
  if (kind === 'field' || text === '.') return { kind: 'dot' };
  if (kind === 'string') return { kind: 'literal', value: parseString(text) };
  if (kind === 'character') return { kind: 'literal', value: parseCharacter(text) };
  if (kind === 'number') return { kind: 'literal', value: parseNumber(text) };
  if (text === 'true' || text === 'false') return { kind: 'literal', value: text === 'true' };
  if (text === 'nil') return { kind: 'literal', value: null };
  if (text === '(') {
    return { kind: 'group', pipeline: parsePipeline({ ...state, depth: state.depth + 1 }, 'parentheses', ')') };
  }
  if (kind === 'variable') {
    if (state.variables.get(text) === undefined) throw new TemplateFailure(`undefined variable "${text}"`, offset);
    return { kind, name: text };
  }
  if (kind !== 'word') throw unexpected(token, 'command');
  const problem = state.checkFunction(text);
  if (problem !== undefined) throw new TemplateFailure(problem, offset);
  return { kind: 'function', name: text };
}
