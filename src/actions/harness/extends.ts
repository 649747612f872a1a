import type { JsonObject } from '../../values/json.ts';
import type { SourceLocation } from '../../workflow/problem.ts';
import type { AgentProvider } from './provider.ts';
import { builtInProviders } from './providers.ts';

const OWN_KEYS = ['extends', 'binary', 'prefix_args'];

/** For an entry of `harnesses` with `extends`: the built-in provider, started by another program. */
export function extendedProvider({ extends: name, binary, prefix_args: args }: JsonObject): AgentProvider | undefined {
  const base = typeof name === 'string' && Object.hasOwn(builtInProviders, name) ? builtInProviders[name] : undefined;
  if (!base) return undefined;
  return {
    ...base,
    ...(typeof binary === 'string' && { binary: binary.trim(), install: undefined }),
    prefix: [...(Array.isArray(args) ? args.map(String) : []), ...(base.prefix ?? [])],
    extends: String(name),
  };
}

export function checkExtension(definition: JsonObject, location: SourceLocation): void {
  if (definition.extends == null) return;
  if (!extendedProvider(definition)) {
    location.at('extends').error(`extends must name a built-in provider: ${Object.keys(builtInProviders).join(', ')}`);
  }
  for (const key of Object.keys(definition).filter((each) => !OWN_KEYS.includes(each))) {
    location.at(key).error(`${key} cannot be used with extends: the built-in provider says how the CLI is called`);
  }
}
