import { Failure } from '../values/failure.ts';
import type { Json } from '../values/json.ts';
import type { Variables } from '../values/scope.ts';
import { BadValue } from '../values/validator.ts';
import type { ConfigFile } from './config-file.ts';
import type { Setting } from './table.ts';

/** The first of these variables that is set and not empty. Any `REPRISE_` spelling wins over a `DAGU_` one. */
export function findVariable(
  host: Variables,
  suffixes: readonly string[],
): { variable: string; value: string } | undefined {
  for (const prefix of ['REPRISE_', 'DAGU_']) {
    for (const suffix of suffixes) {
      const value = host.get(prefix + suffix);
      if (value) return { value, variable: prefix + suffix };
    }
  }
  return undefined;
}

/** A setting's value from its variables, else from `config.yaml`. */
export function lookUp<T>(setting: Setting<T>, host: Variables, config: ConfigFile | undefined): T | undefined {
  const fromHost = findVariable(host, setting.variables);
  const written: Json | undefined = fromHost?.value ?? config?.get(setting.key);
  if (written === undefined) return undefined;
  try {
    return setting.kind.read(written);
  } catch (error) {
    if (!(error instanceof BadValue)) throw error;
    if (fromHost || !config) throw new Failure(`the variable ${fromHost?.variable} ${error.message}`);
    throw config.fault([...setting.key.split('.'), ...error.within], error.message);
  }
}
