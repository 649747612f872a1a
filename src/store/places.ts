import { existsSync } from 'node:fs';
import { basename, isAbsolute, join, relative, sep } from 'node:path';
import type { RunPlaces } from '../run/events.ts';
import { Failure } from '../values/failure.ts';

/** The directories in which this home keeps its runs' files. */
export interface Roots {
  readonly logs: string;
  readonly data: string;
  readonly artifacts: string;
  /** Other machines write to the store too. */
  readonly isShared?: boolean;
}

/** A run's directories as stored: relative to the home's, unless the workflow chose its own. */
export interface StoredPlaces extends Pick<RunPlaces, 'logDir' | 'artifactsDir' | 'defaultWorkingDir'> {
  /** Its name in `logDir`. */
  readonly logFile: string;
}

export function storedPlaces(
  roots: Roots,
  { logDir, logFile, artifactsDir, defaultWorkingDir }: RunPlaces,
): StoredPlaces {
  const below = (root: string, dir: string): string => (dir.startsWith(root + sep) ? relative(root, dir) : dir);
  return {
    logDir: below(roots.logs, logDir),
    logFile: basename(logFile),
    artifactsDir: artifactsDir && below(roots.artifacts, artifactsDir),
    defaultWorkingDir,
  };
}

/** Resolves stored directories on this machine. With `runsSteps`, the workflow's own are used as written. */
export function placesHere(roots: Roots, key: string, stored: StoredPlaces, runsSteps = false): RunPlaces {
  const dataDir = dataDirHere(roots, key);
  const logDir = directoryHere(roots, key, 'logs', stored.logDir, runsSteps);
  return {
    logDir,
    logFile: join(logDir, basename(stored.logFile)),
    dataDir,
    workDir: join(dataDir, 'work'),
    evidenceDir: join(dataDir, 'evidence'),
    artifactsDir: stored.artifactsDir && directoryHere(roots, key, 'artifacts', stored.artifactsDir, runsSteps),
    defaultWorkingDir: stored.defaultWorkingDir,
  };
}

/**
 * Resolves one stored directory on this machine. It falls back to the run's data directory if this machine only reads
 * the run, or if the path is not a run directory, since files are written and removed there.
 */
export function directoryHere(
  roots: Roots,
  key: string,
  area: 'logs' | 'artifacts',
  stored: string,
  runsSteps = false,
): string {
  const isRunDirectory = basename(stored).startsWith('dag-run_') && !stored.split(sep).includes('..');
  if (isRunDirectory && !isAbsolute(stored)) return join(roots[area], stored);
  if (isRunDirectory && (!roots.isShared || runsSteps || existsSync(stored))) return stored;
  return join(dataDirHere(roots, key), area);
}

function dataDirHere(roots: Roots, key: string): string {
  if (!/^[\w-]+$/.test(key))
    throw new Failure(`the store holds a run whose key is no file name: ${JSON.stringify(key)}`);
  return join(roots.data, 'runs', key);
}
