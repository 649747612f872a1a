import { Failure } from '../../values/failure.ts';
import type { SecretSource } from '../../workflow/workflow.ts';
import type { SecretPlace } from './provider.ts';

export function readEnvSecret({ key }: SecretSource, from: SecretPlace): string {
  const value = from.variables.get(key) ?? from.host.get(key);
  if (value === undefined) throw new Failure(`environment variable "${key}" is not set`);
  return value;
}
