import type { Variables } from '../../values/scope.ts';
import type { Definition } from '../definition/definition.ts';
import type { DotenvFile } from './dotenv.ts';
import { secretSources } from './pinned.ts';

export interface StoredDotenvFile extends Omit<DotenvFile, 'variables'> {
  /** A value that holds a declared secret is `null`, and is read from disk each time. */
  readonly entries?: readonly (readonly [name: string, value: string | null])[];
}

/** Leaves out the run's declared secrets, and those that any other workflow of its definition reads from the files. */
export function storeFiles(
  files: readonly DotenvFile[],
  definition: Definition,
  declaredSecrets: Variables,
): StoredDotenvFile[] {
  const sources = definition.workflows().flatMap(secretSources);
  const inFiles = files.flatMap(({ variables }) => sources.flatMap((name) => variables?.get(name) ?? []));
  const secrets = [...declaredSecrets.values(), ...inFiles].map((secret) => secret.trim()).filter(Boolean);
  const stored = (value: string): string | null => (secrets.some((secret) => value.includes(secret)) ? null : value);
  return files.map(({ variables, ...file }) => ({
    ...file,
    entries: variables && [...variables].map(([name, value]) => [name, stored(value)]),
  }));
}

export function restoreFiles(
  files: readonly StoredDotenvFile[],
  onDisk: (path: string) => Variables | undefined,
): DotenvFile[] {
  return files.map(({ entries, ...file }) => {
    const restored = entries?.flatMap(([name, stored]): [string, string][] => {
      const value = stored ?? onDisk(file.path)?.get(name);
      return value === undefined ? [] : [[name, value]];
    });
    return { ...file, variables: restored && new Map(restored) };
  });
}
