import { fillsJsonMember } from '../json-quoting.ts';
import { Lookup } from '../lookup.ts';
import { isEscaped, isPositional, scan, type Token } from '../scan.ts';
import type { Scope } from '../scope.ts';

/** A position in the shell text where a value may be inserted. */
export interface Placeholder {
  /** A `variable` is normally left for the shell to expand. */
  readonly kind: 'reference' | 'positional' | 'variable';
  readonly name?: string;
  readonly value: string;
  readonly written: string;
  /** Whether it is a whole JSON string value, as in `"key": "${VAR}"`, and so may need JSON escaping. */
  readonly fillsJsonMember: boolean;
  /** What stands before and after the name of the variable that will hold the value. */
  readonly opening: '${' | '${#';
  readonly closing: '}' | '';
  readonly start: number;
  readonly end: number;
}

/** Shell text with consts pasted in, and placeholder `n` written as the variable `<prefix><n>_`. */
export interface ShellTemplate {
  readonly text: string;
  readonly prefix: string;
  readonly placeholders: readonly Placeholder[];
}

type Insertion = Omit<Placeholder, 'written' | 'start' | 'end'> & { readonly from: number; readonly to: number };

/** Replaces references with placeholders. `concerns` selects the workflow variables that need one too. */
export async function toShellTemplate(
  text: string,
  scope: Scope,
  concerns: (value: string) => boolean,
): Promise<ShellTemplate> {
  const lookup = new Lookup(scope);
  const prefix = freshPrefix([text, ...scope.consts.values(), ...scope.variables.keys()]);
  const placeholders: Placeholder[] = [];
  let template = '';
  let copied = 0;
  const replace = (from: number, to: number, replacement: string): void => {
    template += text.slice(copied, from) + replacement;
    copied = to;
  };
  for (const token of scan(text)) {
    if (token.escaped) {
      if (token.kind === 'scoped') replace(token.start - 1, token.start, '');
    } else if (token.kind === 'scoped' && token.path[0] === 'consts') {
      const code = await lookup.scoped(token.path);
      if (code !== undefined) replace(token.start, token.end, code);
    } else {
      const insertion = (await referenceAt(text, token, lookup)) ?? variableAt(text, token, lookup, concerns);
      if (!insertion) continue;
      const { from, to, ...placeholder } = insertion;
      const marker = `${placeholder.opening}${prefix}${placeholders.length}_${placeholder.closing}`;
      replace(from, to, marker);
      placeholders.push({
        ...placeholder,
        written: text.slice(from, to),
        start: template.length - marker.length,
        end: template.length,
      });
    }
  }
  return { text: template + text.slice(copied), prefix, placeholders };
}

async function referenceAt(text: string, token: Token, lookup: Lookup): Promise<Insertion | undefined> {
  if (token.kind === 'dollar' || token.kind === 'operator') return undefined;
  const value = await (token.kind === 'scoped'
    ? lookup.scoped(token.path)
    : token.selector && lookup.dotted(token.name, token.selector));
  if (value === undefined) return undefined;
  // In `$${params.price}` the first `$` is a currency sign. Left in the text, it would make the shell's `$$`.
  const sign = followsLoneDollar(text, token.start) ? '$' : '';
  return {
    kind: 'reference',
    value: sign + value,
    fillsJsonMember: fillsJsonMember(text, token),
    opening: '${',
    closing: '}',
    from: token.start - sign.length,
    to: token.end + (token.kind === 'variable' ? (token.selector?.length ?? 0) : 0),
  };
}

function variableAt(
  text: string,
  token: Token,
  lookup: Lookup,
  concerns: (value: string) => boolean,
): Insertion | undefined {
  if (token.kind !== 'variable' && token.kind !== 'operator') return undefined;
  const { name, start: from } = token;
  const value = lookup.variable(name);
  if (value === undefined || followsLoneDollar(text, from)) return undefined;
  const kind = isPositional(name) ? 'positional' : 'variable';
  const common = { kind, name, value, from, fillsJsonMember: fillsJsonMember(text, token) } as const;
  if (token.kind === 'variable') {
    const isLeftToShell = kind === 'variable' && !common.fillsJsonMember && !concerns(value);
    return isLeftToShell ? undefined : { ...common, opening: '${', closing: '}', to: token.end };
  }
  if (kind === 'variable') return undefined;
  // In `${1:-word}` only the name changes, and the shell applies the operator.
  const opening = token.operator === 'length' ? '${#' : '${';
  return { ...common, opening, closing: '', to: from + opening.length + name.length };
}

function followsLoneDollar(text: string, offset: number): boolean {
  let first = offset;
  while (text[first - 1] === '$') first--;
  const live = offset - first - (first < offset && isEscaped(text, first) ? 1 : 0);
  return live % 2 === 1;
}

/** A prefix for variable names that occurs in none of the texts. */
function freshPrefix(texts: readonly string[]): string {
  let longest = 0;
  for (const text of texts) {
    for (const [, run = ''] of text.matchAll(/_reprise(?=(_+))/g)) longest = Math.max(longest, run.length);
  }
  return `_reprise${'_'.repeat(longest + 1)}`;
}
