import { Expansion, type FieldRules } from './expansion.ts';
import { Failure } from './failure.ts';
import { isObject, type Json } from './json.ts';
import { fillsJsonMember, fillsQuotes, keepInJsonString, tokensInJsonStrings } from './json-quoting.ts';
import { escapeJson } from './json-text.ts';
import { Lookup } from './lookup.ts';
import { scan, type Token } from './scan.ts';
import type { Scope, Variables } from './scope.ts';

export interface ResolveOptions {
  /** Bare `$X` also reads `scope.inherited`, then these. So does `${env.X}`. */
  readonly host?: Variables;
  /**
   * What a reference with no value does. It stays as written by default. With `fail`, a `steps`, `params` or `consts`
   * reference throws a `Failure` that names it; with `fail-variables-too`, any reference does.
   */
  readonly unresolved?: 'keep' | 'fail' | 'fail-variables-too';
  /** The text is a prompt: a declared param with no value reads as empty, and `"${VAR}"` is escaped only in JSON. */
  readonly emptyParams?: boolean;
  /** `\$VAR` keeps its backslash, as in the paths of `stdout` and `stderr`. */
  readonly keepsDollarEscape?: boolean;
  /** The text is markup, and this makes an inserted value plain text in it. */
  escape?(value: string): string;
}

/** Resolves a field that no shell or interpreter will parse. */
export async function resolveText(text: string, scope: Scope, options: ResolveOptions = {}): Promise<string> {
  return resolveWith(new Lookup(scope, options.host), text, scope, options);
}

/** Resolves every string inside a value. Keys are literal. */
export async function resolveJson<T extends Json>(value: T, scope: Scope, options: ResolveOptions = {}): Promise<T> {
  const lookup = new Lookup(scope, options.host);
  const resolve = async (item: Json): Promise<Json> => {
    if (typeof item === 'string') return resolveWith(lookup, item, scope, options);
    if (!Array.isArray(item) && !isObject(item)) return item;
    const entries: [string, Json][] = [];
    for (const [key, child] of Object.entries(item)) entries.push([key, await resolve(child)]);
    return Array.isArray(item) ? entries.map(([, child]) => child) : Object.fromEntries(entries);
  };
  return (await resolve(value)) as T;
}

async function resolveWith(lookup: Lookup, text: string, scope: Scope, options: ResolveOptions): Promise<string> {
  const tokens = scan(text);
  if (tokens.length === 0) return text;
  const inJson = tokensInJsonStrings(text, tokens);
  const rules: FieldRules = {
    keepsDollarEscape: options.keepsDollarEscape ?? false,
    expands: (token) => !token.singleQuoted || fillsJsonMember(text, token),
    insert(value, token): string {
      if (options.escape) return options.escape(value);
      const isCode = !options.emptyParams || inJson.has(token) || fillsJsonMember(text, token);
      if (isCode && fillsQuotes(text, token)) return escapeJson(value);
      return inJson.has(token) ? keepInJsonString(value) : value;
    },
    missing(token): string | undefined {
      if (options.emptyParams && readsDeclaredParams(token, scope)) return '';
      if (!mustResolve(token, options)) return undefined;
      throw new Failure(`unresolved reference ${text.slice(token.start, token.end)}: ${whyMissing(token, scope)}`);
    },
  };
  return new Expansion(text, tokens, lookup, rules).result();
}

function readsDeclaredParams(token: Token, scope: Scope): boolean {
  if (token.kind !== 'scoped') return false;
  const [root, name] = token.path;
  return root === 'params' && (name === undefined || scope.declaredParams.has(name));
}

function mustResolve(token: Token, { unresolved }: ResolveOptions): boolean {
  if (unresolved === 'fail-variables-too') return true;
  return unresolved === 'fail' && token.kind === 'scoped' && /^(?:steps|params|consts)$/.test(token.path[0] ?? '');
}

function whyMissing(token: Token, scope: Scope): string {
  if (token.kind === 'variable' || token.kind === 'operator') return `no value for the variable ${token.name} here`;
  const [root, name, , output] = token.kind === 'scoped' ? token.path : [];
  if (root === 'consts') return `no const is named "${name}"`;
  if (root === 'params' && name !== undefined) {
    return scope.declaredParams.has(name) ? `give the param "${name}" a value` : `no param is named "${name}"`;
  }
  if (root !== 'steps') return 'it has no value here';
  if (!scope.step || scope.hidesNamedOutputs) return 'named outputs cannot be read in root fields or handlers';
  const step = scope.step(name ?? '');
  if (!step) return `no step with the id "${name}" has finished upstream`;
  const published = [...step.outputs.keys()].join(', ') || 'none';
  return `step "${name}" published no output "${output}" (it published: ${published})`;
}
