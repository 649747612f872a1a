import { dirname, join, resolve } from 'node:path';
import type { Files } from '../../process/files.ts';
import type { RunOrigin } from '../../run/events.ts';
import { absolutePath } from '../../settings/home.ts';
import { allSteps } from '../../workflow/all-steps.ts';
import type { Host } from '../host/host.ts';
import type { Journal } from '../journal/journal.ts';
import { type DotenvFile, readDotenvFile } from './dotenv.ts';
import { restoreFiles, type StoredDotenvFile, storeFiles } from './dotenv-storage.ts';
import type { EnvInputs, RunEnvironment } from './environment.ts';

// A child reads its dotenv files when it starts, by which time a coding agent may have edited them. So they are copied
// before the agent begins, to one private file that the root run shares with its descendants in this home.

interface Frozen {
  readonly reading: number;
  readonly files: readonly StoredDotenvFile[];
}

interface HostFiles {
  readonly host: Host;
  readonly files: Files;
}

interface OpenRun {
  readonly engine: HostFiles;
  readonly journal: Journal;
  readonly environment: RunEnvironment;
}

export function frozenDotenv(files: Files, { host, state }: EnvInputs, reading: number): DotenvFile[] {
  return restoreFiles(
    readFrozen({ host, files }, state.origin, reading),
    (path) => readDotenvFile(path, files).variables,
  );
}

/** Keeps the dotenv files under `dir` as they are now, for the runs that this one or those above it may yet start. */
export function freezeDotenv(run: OpenRun, dir: string): void {
  const { engine, journal, environment } = run;
  const { origin, workflow } = journal.state;
  const { definition } = journal.loaded;
  const hasRelatives =
    origin.parent || definition.workflows().length > 1 || allSteps(workflow).some(({ body }) => body.kind === 'child');
  if (!hasRelatives) return;
  const { dotenvReading: reading, dotenvFiles, declaredSecrets } = environment;
  const frozen = readFrozen(engine, origin, reading);
  const fresh = pathsUnder(dir, run)
    .filter((path) => !frozen.some((file) => file.path === path))
    .map((path) => dotenvFiles.find((file) => file.path === path) ?? readDotenvFile(path, engine.files));
  if (fresh.length === 0) return;
  const files = [...frozen, ...storeFiles(fresh, definition, declaredSecrets)];
  engine.files.replace(frozenPath(engine.host, origin), JSON.stringify({ reading, files } satisfies Frozen));
}

/** A run that `dag.enqueue` makes has no parent, and so gets a copy. */
export function handOnFrozenDotenv({ engine, journal, environment }: OpenRun, to: RunOrigin): void {
  const files = readFrozen(engine, journal.state.origin, environment.dotenvReading);
  if (files.length === 0) return;
  engine.files.replace(frozenPath(engine.host, to), JSON.stringify({ reading: 0, files } satisfies Frozen));
}

export function dropFrozenDotenv({ host, files }: HostFiles, origin: RunOrigin): void {
  if (!origin.parent) files.remove(frozenPath(host, origin));
}

/** Where the definition's workflows would look, as far as that is known before they run. */
function pathsUnder(dir: string, { journal, environment }: OpenRun): string[] {
  const { definition } = journal.loaded;
  const { files, repositories = {} } = definition.bundle;
  const besideFiles = [
    ...Object.keys(files).map(dirname),
    ...Object.values(repositories).map(({ checkout }) => checkout),
  ];
  const paths = definition.workflows().flatMap(({ dotenv, workingDir }) => {
    const workingDirs = workingDir ? besideFiles.map((base) => absolutePath(workingDir, environment.host, base)) : [];
    return [dir, ...workingDirs, ...besideFiles].flatMap((base) =>
      dotenv.map((path) => absolutePath(path, environment.host, base)),
    );
  });
  const read = environment.dotenvFiles.map(({ path }) => path);
  return [...new Set([resolve(dir, '.env'), ...paths, ...read])].filter((path) => path.startsWith(join(dir, '/')));
}

function readFrozen({ host, files }: HostFiles, origin: RunOrigin, reading: number): Frozen['files'] {
  const path = frozenPath(host, origin);
  if (!files.exists(path)) return [];
  const frozen: Frozen = JSON.parse(String(files.read(path)));
  return frozen.reading === reading ? frozen.files : [];
}

function frozenPath({ settings }: Host, { root, key }: RunOrigin): string {
  return join(settings.paths.data, 'runs', root?.key ?? key, 'dotenv.json');
}
