import { lex, TokenReader, unexpected } from './lexer.ts';
import { checkDepth } from './limits.ts';
import { parseString } from './literals.ts';
import { type ParseState, parsePipeline } from './parse-pipeline.ts';
import { type Body, type Branch, type Statement, type Template, TemplateFailure, withOffset } from './syntax.ts';
import { VariableScope } from './value.ts';

interface BodyState extends ParseState {
  readonly definitions: Map<string, Body>;
  readonly inRange: boolean;
}

export function parseTemplate(source: string, checkFunction: ParseState['checkFunction']): Template {
  const tokens = new TokenReader(lex(source));
  const definitions = new Map<string, Body>();
  try {
    const body = parseBody({ tokens, definitions, checkFunction, variables: rootScope(), depth: 0, inRange: false });
    const { kind, text, offset } = tokens.peek();
    if (kind !== 'end') throw new TemplateFailure(`unexpected {{${text}}}`, offset);
    return { body, definitions };
  } catch (error) {
    throw withOffset(error, tokens.peek(-1).offset);
  }
}

function rootScope(): VariableScope {
  return new VariableScope().declare('$', null);
}

function inside(state: BodyState): BodyState {
  return { ...state, depth: state.depth + 1, variables: new VariableScope(state.variables) };
}

/** Stops at the end of the text, or just before the word `else` or `end`. */
function parseBody(state: BodyState): Body {
  const { tokens } = state;
  checkDepth(state.depth);
  const body: Statement[] = [];
  while (tokens.peek().kind !== 'end') {
    const { kind, text, offset } = tokens.next();
    if (kind === 'text') body.push({ kind, text, offset });
    else if (['else', 'end'].includes(tokens.peek().text)) break;
    else if (state.depth === 0 && tokens.accept('define')) parseDefine(state, offset);
    else body.push(parseStatement(state, offset));
  }
  return body;
}

function parseStatement(state: BodyState, offset: number): Statement {
  const { tokens } = state;
  if (tokens.accept('if')) return parseChoice('if', inside(state), offset);
  if (tokens.accept('with')) return parseChoice('with', inside(state), offset);
  if (tokens.accept('range')) return parseRange(inside(state), offset);
  if (tokens.accept('break')) return parseJump('break', state, offset);
  if (tokens.accept('continue')) return parseJump('continue', state, offset);
  if (tokens.accept('template')) {
    const name = parseName(tokens, 'template');
    const pipeline = tokens.accept('}}') ? undefined : parsePipeline(state, 'template');
    return { kind: 'template', name, pipeline, offset };
  }
  if (tokens.accept('block')) {
    const name = parseName(tokens, 'block');
    const pipeline = parsePipeline(state, 'block');
    parseDefinition(name, state, offset);
    return { kind: 'template', name, pipeline, offset };
  }
  return { kind: 'action', pipeline: parsePipeline(state, 'command'), offset };
}

function parseChoice(kind: 'if' | 'with', state: BodyState, offset: number): Statement {
  const branches: Branch[] = [];
  let hasElse: boolean;
  do {
    branches.push({ pipeline: parsePipeline(state, kind), body: parseBody(inner(state)) });
    hasElse = state.tokens.accept('else');
  } while (hasElse && state.tokens.accept(kind));
  const otherwise = hasElse ? parseElse(state) : [];
  parseEnd(state.tokens, kind, offset);
  return { kind, branches, otherwise, offset };
}

function parseRange(state: BodyState, offset: number): Statement {
  const loop = { pipeline: parsePipeline(state, 'range'), body: parseBody({ ...inner(state), inRange: true }) };
  const otherwise = state.tokens.accept('else') ? parseElse(state) : [];
  parseEnd(state.tokens, 'range', offset);
  return { kind: 'range', loop, otherwise, offset };
}

/** A body sees the variables of its opening pipeline, and keeps its own to itself. */
function inner(state: BodyState): BodyState {
  return { ...state, variables: new VariableScope(state.variables) };
}

function parseElse(state: BodyState): Body {
  state.tokens.expect('}}', 'else');
  return parseBody(inner(state));
}

function parseEnd(tokens: TokenReader, opener: string, offset: number): void {
  if (tokens.peek().kind === 'end') throw new TemplateFailure(`unexpected EOF: {{${opener}}} has no {{end}}`, offset);
  tokens.expect('end', opener);
  tokens.expect('}}', 'end');
}

function parseJump(kind: 'break' | 'continue', state: BodyState, offset: number): Statement {
  state.tokens.expect('}}', kind);
  if (!state.inRange) throw new TemplateFailure(`{{${kind}}} outside {{range}}`, offset);
  return { kind, offset };
}

function parseName(tokens: TokenReader, context: string): string {
  const token = tokens.next();
  if (token.kind !== 'string') throw unexpected(token, context);
  return parseString(token.text);
}

function parseDefine(state: BodyState, offset: number): void {
  const name = parseName(state.tokens, 'define');
  state.tokens.expect('}}', 'define');
  parseDefinition(name, state, offset);
}

/** As in Go, a blank definition is overridden by another of the same name. */
function parseDefinition(name: string, state: BodyState, offset: number): void {
  const body = parseBody({ ...state, depth: state.depth + 1, variables: rootScope(), inRange: false });
  parseEnd(state.tokens, 'define', offset);
  const earlier = state.definitions.get(name);
  if (earlier === undefined || isBlank(earlier)) state.definitions.set(name, body);
  else if (!isBlank(body)) throw new TemplateFailure(`multiple definition of template "${name}"`, offset);
}

function isBlank(body: Body): boolean {
  return body.every((statement) => statement.kind === 'text' && statement.text.trim() === '');
}
