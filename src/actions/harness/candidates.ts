import { Failure } from '../../values/failure.ts';
import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { findProvider, unknownProvider } from './find-provider.ts';
import type { Candidate } from './invocation.ts';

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

/** Those that are known before references have values. */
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
