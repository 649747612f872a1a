import { Expansion } from '../expansion.ts';
import { Failure } from '../failure.ts';
import { fillsJsonMember, fillsQuotes } from '../json-quoting.ts';
import { Lookup } from '../lookup.ts';
import { isPositional, scan, type Token } from '../scan.ts';
import type { Scope, Variables } from '../scope.ts';
import { analyseShell } from './analyse.ts';
import { looksLikeShellCode } from './guards.ts';
import { toShellTemplate } from './placeholders.ts';
import { isSimpleHomePath, Rewrite, type ShellOptions } from './rewrite.ts';

/** Whether a value is safe to paste in any language: it cannot close a string or call anything. */
function isPlain(value: string): boolean {
  return /^[\p{L}\p{M}\p{N} _.,:/@+=%-]*$/u.test(value);
}

/**
 * Resolves text for a shell of the sh family. The text that comes back holds no value but the consts: it reads the
 * others from the shell variables in `values`, which the caller must set.
 */
export async function insertIntoShell(
  text: string,
  scope: Scope,
  options: ShellOptions,
): Promise<{ text: string; values: Variables }> {
  if (!text.includes('$')) return { text, values: new Map() };
  const template = await toShellTemplate(
    text,
    scope,
    (value) => isSimpleHomePath(value) || (options.isCheck === true && looksLikeShellCode(value)),
  );
  if (options.oneLine && /[\r\n]/.test(template.text) && !/[\r\n]/.test(text)) {
    throw new Failure('resolved command text contains a line break, from a const: write the command as a | block');
  }
  if (template.placeholders.length === 0) return { text: template.text, values: new Map() };
  return new Rewrite(template, await analyseShell(template), options).result();
}

/**
 * Resolves text for any other interpreter, whose quoting is unknown. So a value is pasted only if it is plain.
 * `expandsVariables` is for an interpreter that is the step's shell, where `$VAR` is the engine's to expand.
 */
export async function insertIntoScript(
  text: string,
  scope: Scope,
  options: { expandsVariables: boolean },
): Promise<string> {
  return new Expansion(text, scan(text), new Lookup(scope), {
    keepsDollarEscape: true,
    expands(token): boolean {
      if (token.singleQuoted) return fillsJsonMember(text, token);
      return options.expandsVariables || fillsQuotes(text, token) || ('name' in token && isPositional(token.name));
    },
    insert(value, token): string {
      if (isPlain(value) || (token.kind === 'scoped' && token.path[0] === 'consts')) return value;
      throw notPlain(text, token);
    },
    missing: () => undefined,
  }).result();
}

function notPlain(text: string, token: Token): Failure {
  const written = text.slice(token.start, token.end);
  const isVariable = token.kind === 'variable' && !token.selector && !isPositional(token.name);
  const name = isVariable ? token.name : 'VALUE';
  const setUp = isVariable ? '' : `add env: {VALUE: '${written}'} to the step, then `;
  return new Failure(
    `cannot paste ${written} into a script that is not for a POSIX shell: its value holds more than letters, digits, ` +
      `spaces and _-.,:/@+=%, and could be run as code. Read it from the environment instead: ${setUp}` +
      `use os.environ["${name}"] in Python, process.env.${name} in Node, or your language's equivalent`,
  );
}
