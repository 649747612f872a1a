import { Failure } from '../../values/failure.ts';
import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { providerFrom } from './definitions.ts';
import type { Candidate } from './invocation.ts';
import type { AgentProvider } from './provider.ts';
import { builtInProviders } from './providers.ts';

/** The step's provider, then each fallback. */
export function candidatesOf(inputs: JsonObject, harnesses: Json | undefined): Candidate[] {
  return configsOf(inputs).map((config) => {
    const candidate = candidateOf(config, harnesses);
    if (candidate) return candidate;
    const name = String(config.provider).trim();
    if (name.includes('${')) throw new Failure(`harness: unresolved provider template "${name}"; give it a value`);
    throw new Failure(`harness: ${unknownProvider(name, harnesses)}`);
  });
}

/** The candidates whose provider is known before references are resolved. */
export function writtenCandidates(inputs: JsonObject, harnesses: Json | undefined): Candidate[] {
  return configsOf(inputs).flatMap((config) => candidateOf(config, harnesses) ?? []);
}

export function candidateOf(config: JsonObject, harnesses: Json | undefined): Candidate | undefined {
  const name = String(config.provider).trim();
  const provider = findProvider(name, harnesses);
  return provider && { name, provider, config };
}

function configsOf(inputs: JsonObject): JsonObject[] {
  return [inputs, ...(Array.isArray(inputs.fallback) ? inputs.fallback.filter(isObject) : [])];
}

/** An entry of `harnesses` replaces the built-in provider of its name. A null entry is no entry. */
export function findProvider(name: string, harnesses: Json | undefined): AgentProvider | undefined {
  const definition = isObject(harnesses) && Object.hasOwn(harnesses, name) ? harnesses[name] : undefined;
  if (isObject(definition)) return providerFrom(definition);
  return Object.hasOwn(builtInProviders, name) ? builtInProviders[name] : undefined;
}

export function unknownProvider(name: string, harnesses: Json | undefined): string {
  const custom = Object.entries(isObject(harnesses) ? harnesses : {}).flatMap(([key, value]) => (value ? [key] : []));
  const names = new Set([...custom, ...Object.keys(builtInProviders)]);
  return `unknown provider "${name}"; choose one of ${[...names].join(', ')}, or define it under harnesses`;
}
