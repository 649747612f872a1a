import { resolve } from 'node:path';
import type { Settings } from '../../settings/settings.ts';
import { Failure } from '../../values/failure.ts';
import type { Variables } from '../../values/scope.ts';
import type { SecretSource } from '../../workflow/workflow.ts';
import { readFirstFile } from '../host/first-file.ts';

export interface SecretContext {
  /** The workflow's own variables: root `env` and dotenv files. */
  readonly variables: Variables;
  readonly host: Variables;
  /** Where a relative path is tried, in order. */
  readonly dirs: readonly string[];
  readonly settings: Settings;
}

/** Gives a secret's value, or throws a Failure that shows no secret and no token. */
export type SecretProvider = (source: SecretSource, from: SecretContext) => string | Promise<string>;

export function readEnvSecret({ key }: SecretSource, from: SecretContext): string {
  const value = from.variables.get(key) ?? from.host.get(key);
  if (value === undefined) throw new Failure(`environment variable "${key}" is not set`);
  return value;
}

/** The whole file, with its final line break if it has one. */
export function readFileSecret({ key }: SecretSource, { dirs }: SecretContext): string {
  const file = readFirstFile(key, dirs);
  if (file) return file.text;
  const tried = [...new Set(dirs.map((dir) => resolve(dir, key)))].filter((path) => path !== key);
  throw new Failure(`secret file not found: ${key}${tried.length > 0 ? ` (tried ${tried.join(', ')})` : ''}`);
}
