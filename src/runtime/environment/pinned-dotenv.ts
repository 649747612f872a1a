import type { Files } from '../../process/files.ts';
import type { Variables } from '../../values/scope.ts';
import { type DotenvFile, readDotenv, variablesOf } from './dotenv.ts';
import { restoreFiles, type StoredDotenvFile, storeFiles } from './dotenv-storage.ts';
import { dotenvReading, dotenvSearch, type EnvInputs } from './environment.ts';
import { frozenDotenv } from './frozen-dotenv.ts';
import type { Pinned } from './pinned.ts';

/** Detects a change in the dotenv values that a run began with, where the values themselves are not stored. */
export interface DotenvDigest {
  readonly reading: number;
  readonly digest?: string;
}

export interface PinnedDotenv extends DotenvDigest {
  readonly files: readonly StoredDotenvFile[];
}

interface OpenedDotenv {
  readonly files: readonly DotenvFile[];
  /** The run has these values stored already. */
  readonly isPinned: boolean;
  readonly warnings: readonly string[];
  readonly problem?: string;
}

/** The values that the run has pinned, or else those that it is to pin. `elsewhere` is what another home pinned. */
export async function openDotenv(
  disk: Files,
  inputs: EnvInputs,
  pinned: Pinned,
  elsewhere?: DotenvDigest,
): Promise<OpenedDotenv> {
  const [paths, dirs] = await dotenvSearch(inputs, pinned);
  const reading = dotenvReading(inputs);
  const onDisk = readDotenv(paths, dirs, [], disk);
  const earlier = pinned.dotenv && restoreFiles(pinned.dotenv.files, () => onDisk.variables);
  const isPinned = pinned.dotenv?.reading === reading;
  const known = isPinned ? [] : [...(inputs.parent?.dotenvFiles ?? []), ...frozenDotenv(disk, inputs, reading)];
  const files = (isPinned && earlier) || (known.length > 0 ? readDotenv(paths, dirs, known, disk) : onDisk).files;
  const variables = variablesOf(files);

  const warnings = isPinned ? [] : [...onDisk.warnings];
  const ignored = differences(variables, onDisk.variables);
  if (ignored) {
    warnings.push(`dotenv files have changed since they were read (${ignored}); the run keeps the earlier values`);
  }
  if (!isPinned && reading > 0 && inputs.state.startedAt !== undefined) {
    warnings.push(...rereadingNotes(earlier && variablesOf(earlier), variables));
  }
  return { files, isPinned, warnings, problem: whyNotTrusted(inputs, pinned.dotenv ?? elsewhere, variables) };
}

export function pinDotenv(inputs: EnvInputs, files: readonly DotenvFile[], declaredSecrets: Variables): PinnedDotenv {
  const stored = storeFiles(files, inputs.loaded.definition, declaredSecrets);
  const lacksValues = stored.some(({ entries }) => entries?.some(([, value]) => value === null));
  const needsDigest = lacksValues || inputs.host.settings.databaseUrl !== undefined;
  return {
    reading: dotenvReading(inputs),
    files: stored,
    digest: needsDigest ? digestOf(variablesOf(files), inputs) : undefined,
  };
}

/** Values read from disk again are refused if they changed after an agent worked. Otherwise a person rotated them. */
function whyNotTrusted(inputs: EnvInputs, began: DotenvDigest | undefined, variables: Variables): string | undefined {
  if (began?.digest === undefined || began.reading !== dotenvReading(inputs)) return undefined;
  const hasAgentWorked = [...inputs.state.nodes.values()].some(({ agentDirs }) => agentDirs !== undefined);
  if (!hasAgentWorked || began.digest === digestOf(variables, inputs)) return undefined;
  return (
    'a dotenv value that this home does not keep, such as a secret, has changed since a coding agent began to work; ' +
    'put it back, or stop the run and retry it to accept the change'
  );
}

/** Slow and salted, since the values may be weak passwords. */
function digestOf(variables: Variables, { state }: EnvInputs): string {
  if (variables.size === 0) return '';
  const { scryptSync } = require('node:crypto') as typeof import('node:crypto');
  return scryptSync(JSON.stringify([...variables].sort()), state.origin.key, 16).toString('hex');
}

/** A run that has succeeded keeps no values to compare with. */
function rereadingNotes(before: Variables | undefined, now: Variables): string[] {
  const news = before ? differences(before, now) : now.size > 0 && `they set ${[...now.keys()].join(', ')}`;
  return news ? [`dotenv files were read again for the retry: ${news}`] : [];
}

/** Names only, such as `A, B changed; C added`. Empty when there are none. */
function differences(before: Variables, now: Variables): string {
  const groups = {
    changed: [...now.keys()].filter((name) => before.has(name) && before.get(name) !== now.get(name)),
    added: [...now.keys()].filter((name) => !before.has(name)),
    removed: [...before.keys()].filter((name) => !now.has(name)),
  };
  return Object.entries(groups)
    .flatMap(([how, names]) => (names.length > 0 ? `${names.join(', ')} ${how}` : []))
    .join('; ');
}
