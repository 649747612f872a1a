import { Expansion, type FieldRules } from './expansion.ts';
import { escapeJson, type Json, mapStrings } from './json.ts';
import { fillsJsonMember, fillsQuotes, keepInJsonString, tokensInJsonStrings } from './json-quoting.ts';
import { Lookup } from './lookup.ts';
import { scan, type Token } from './scan.ts';
import type { Scope, UnresolvedEntry, Variables } from './scope.ts';
import { ReferenceCheck, type Strictness, type UnresolvedReference } from './unresolved.ts';

export interface ResolveOptions {
  /** Host variables that `$X` and `${env.X}` fall back to, after `scope.inherited`. */
  readonly host?: Variables;
  /** `keep` by default. */
  readonly unresolved?: Strictness;
  /** Called instead of throwing for a reference with no value, which then stays as written. */
  onUnresolved?(fault: UnresolvedReference): void;
  /** The text is a prompt: a declared param with no value reads as empty, and `"${VAR}"` is escaped only in JSON. */
  readonly emptyParams?: boolean;
  /** `\$VAR` keeps its backslash, as in the paths of `stdout` and `stderr`. */
  readonly keepsDollarEscape?: boolean;
  /** Escapes each inserted value, for a field that is markup. */
  escape?(value: string): string;
}

/** For a field in which a reference left as text would be useless, or would reach later steps. */
export const AS_REQUIRED: ResolveOptions = { unresolved: 'fail' };
/** For text that an agent, a model or a person is to read. */
export const AS_PROMPT: ResolveOptions = { unresolved: 'fail', emptyParams: true };
/** For the value of a condition or a router. */
export const AS_COMPARED: ResolveOptions = { unresolved: 'fail-paths-too' };

/** Resolves a field that no shell or interpreter will parse. */
export async function resolveText(text: string, scope: Scope, options: ResolveOptions = {}): Promise<string> {
  return resolveWith(new Lookup(scope, options.host), text, scope, options);
}

/** Resolves every string inside a value. Keys are literal. */
export async function resolveJson<T extends Json>(value: T, scope: Scope, options: ResolveOptions = {}): Promise<T> {
  const lookup = new Lookup(scope, options.host);
  return (await mapStrings(value, (text) => resolveWith(lookup, text, scope, options))) as T;
}

async function resolveWith(lookup: Lookup, text: string, scope: Scope, options: ResolveOptions): Promise<string> {
  const tokens = scan(text);
  if (tokens.length === 0) return text;
  const inJson = tokensInJsonStrings(text, tokens);
  const check = new ReferenceCheck(text, scope, lookup, options.unresolved ?? 'keep');
  const rules: FieldRules = {
    keepsDollarEscape: options.keepsDollarEscape ?? false,
    expands: (token) => !token.singleQuoted || fillsJsonMember(text, token),
    insert(value, token): string {
      refuse(check.carried(value), options);
      if (options.escape) return options.escape(value);
      const isCode = !options.emptyParams || inJson.has(token) || fillsJsonMember(text, token);
      if (isCode && fillsQuotes(text, token)) return escapeJson(value);
      return inJson.has(token) ? keepInJsonString(value) : value;
    },
    missing(token): string | undefined {
      if (options.emptyParams && readsDeclaredParams(token, scope)) return '';
      refuse(check.missing(token), options);
      return undefined;
    },
    missingPath: (token) => refuse(check.missingPath(token), options),
  };
  return new Expansion(text, tokens, lookup, rules).result();
}

function readsDeclaredParams(token: Token, scope: Scope): boolean {
  if (token.kind !== 'scoped') return false;
  const [root, name] = token.path;
  return root === 'params' && (name === undefined || scope.declaredParams.has(name));
}

function refuse(fault: UnresolvedReference | undefined, { onUnresolved }: ResolveOptions): void {
  if (!fault) return;
  if (!onUnresolved) throw fault;
  onUnresolved(fault);
}

/** Options that keep a reference with no value as text and add it to `left`. For `env` entries and child params. */
export function collectUnresolved(left: UnresolvedEntry[]): ResolveOptions {
  return { unresolved: 'fail', onUnresolved: ({ reference, reason }): void => void left.push([reference, reason]) };
}
