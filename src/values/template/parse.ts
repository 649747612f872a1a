import { lex } from './lexer.ts';
import { checkDepth } from './limits.ts';
import { parseString } from './literals.ts';
import { type ParsePlace, parsePipeline } from './parse-pipeline.ts';
import { type Body, type Branch, placed, type Statement, type Template, TemplateFailure } from './syntax.ts';
import { TokenReader, unexpected } from './token-reader.ts';
import { VariableScope } from './variables.ts';

interface Place extends ParsePlace {
  readonly definitions: Map<string, Body>;
  readonly inRange: boolean;
}

export function parseTemplate(source: string, checkFunction: ParsePlace['checkFunction']): Template {
  const tokens = new TokenReader(lex(source));
  const definitions = new Map<string, Body>();
  try {
    const body = parseBody({ tokens, definitions, checkFunction, variables: rootScope(), depth: 0, inRange: false });
    const { kind, text, offset } = tokens.peek();
    if (kind !== 'end') throw new TemplateFailure(`unexpected {{${text}}}`, offset);
    return { body, definitions };
  } catch (error) {
    throw placed(error, tokens.peek(-1).offset);
  }
}

function rootScope(): VariableScope {
  return new VariableScope().declare('$', null);
}

function inside(place: Place): Place {
  return { ...place, depth: place.depth + 1, variables: new VariableScope(place.variables) };
}

/** Stops at the end of the text, or just before the word `else` or `end`. */
function parseBody(place: Place): Body {
  const { tokens } = place;
  checkDepth(place.depth);
  const body: Statement[] = [];
  while (tokens.peek().kind !== 'end') {
    const { kind, text, offset } = tokens.next();
    if (kind === 'text') body.push({ kind, text, offset });
    else if (['else', 'end'].includes(tokens.peek().text)) break;
    else if (place.depth === 0 && tokens.accept('define')) parseDefine(place, offset);
    else body.push(parseStatement(place, offset));
  }
  return body;
}

function parseStatement(place: Place, offset: number): Statement {
  const { tokens } = place;
  if (tokens.accept('if')) return parseChoice('if', inside(place), offset);
  if (tokens.accept('with')) return parseChoice('with', inside(place), offset);
  if (tokens.accept('range')) return parseRange(inside(place), offset);
  if (tokens.accept('break')) return parseJump('break', place, offset);
  if (tokens.accept('continue')) return parseJump('continue', place, offset);
  if (tokens.accept('template')) {
    const name = parseName(tokens, 'template');
    const pipeline = tokens.accept('}}') ? undefined : parsePipeline(place, 'template');
    return { kind: 'template', name, pipeline, offset };
  }
  if (tokens.accept('block')) {
    const name = parseName(tokens, 'block');
    const pipeline = parsePipeline(place, 'block');
    parseDefinition(name, place, offset);
    return { kind: 'template', name, pipeline, offset };
  }
  return { kind: 'action', pipeline: parsePipeline(place, 'command'), offset };
}

function parseChoice(kind: 'if' | 'with', place: Place, offset: number): Statement {
  const branches: Branch[] = [];
  let hasElse: boolean;
  do {
    branches.push({ pipeline: parsePipeline(place, kind), body: parseBody(inner(place)) });
    hasElse = place.tokens.accept('else');
  } while (hasElse && place.tokens.accept(kind));
  const otherwise = hasElse ? parseElse(place) : [];
  parseEnd(place.tokens, kind, offset);
  return { kind, branches, otherwise, offset };
}

function parseRange(place: Place, offset: number): Statement {
  const loop = { pipeline: parsePipeline(place, 'range'), body: parseBody({ ...inner(place), inRange: true }) };
  const otherwise = place.tokens.accept('else') ? parseElse(place) : [];
  parseEnd(place.tokens, 'range', offset);
  return { kind: 'range', loop, otherwise, offset };
}

/** A body sees the variables of its opening pipeline, and keeps its own to itself. */
function inner(place: Place): Place {
  return { ...place, variables: new VariableScope(place.variables) };
}

function parseElse(place: Place): Body {
  place.tokens.expect('}}', 'else');
  return parseBody(inner(place));
}

function parseEnd(tokens: TokenReader, opener: string, offset: number): void {
  if (tokens.peek().kind === 'end') throw new TemplateFailure(`unexpected EOF: {{${opener}}} has no {{end}}`, offset);
  tokens.expect('end', opener);
  tokens.expect('}}', 'end');
}

function parseJump(kind: 'break' | 'continue', place: Place, offset: number): Statement {
  place.tokens.expect('}}', kind);
  if (!place.inRange) throw new TemplateFailure(`{{${kind}}} outside {{range}}`, offset);
  return { kind, offset };
}

function parseName(tokens: TokenReader, context: string): string {
  const token = tokens.next();
  if (token.kind !== 'string') throw unexpected(token, context);
  return parseString(token.text);
}

function parseDefine(place: Place, offset: number): void {
  const name = parseName(place.tokens, 'define');
  place.tokens.expect('}}', 'define');
  parseDefinition(name, place, offset);
}

/** As in Go, a blank definition gives way to another of the same name. */
function parseDefinition(name: string, place: Place, offset: number): void {
  const body = parseBody({ ...place, depth: place.depth + 1, variables: rootScope(), inRange: false });
  parseEnd(place.tokens, 'define', offset);
  const earlier = place.definitions.get(name);
  if (earlier === undefined || isBlank(earlier)) place.definitions.set(name, body);
  else if (!isBlank(body)) throw new TemplateFailure(`multiple definition of template "${name}"`, offset);
}

function isBlank(body: Body): boolean {
  return body.every((statement) => statement.kind === 'text' && statement.text.trim() === '');
}
