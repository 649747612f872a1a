import { isObject, type Json } from '../../values/json.ts';
import { providerFrom } from './definitions.ts';
import { builtInProviders, type Provider } from './providers.ts';

/** An entry of `harnesses` replaces the built-in provider of its name. A null entry is no entry. */
export function findProvider(name: string, harnesses: Json | undefined): Provider | undefined {
  const definition = isObject(harnesses) && Object.hasOwn(harnesses, name) ? harnesses[name] : undefined;
  if (isObject(definition)) return providerFrom(definition);
  return Object.hasOwn(builtInProviders, name) ? builtInProviders[name] : undefined;
}

export function unknownProvider(name: string, harnesses: Json | undefined): string {
  const custom = Object.entries(isObject(harnesses) ? harnesses : {}).flatMap(([key, value]) => (value ? [key] : []));
  const names = new Set([...custom, ...Object.keys(builtInProviders)]);
  return `unknown provider "${name}"; choose one of ${[...names].join(', ')}, or define it under harnesses`;
}
