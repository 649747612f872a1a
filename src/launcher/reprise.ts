// The `reprise` executable. It runs the main bundle through V8's code cache, which saves a third of a short command.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import type { main } from '../cli/main.ts';
import type { KeeperProcess } from '../process/spawn-keeper.ts';
import { linkChunks } from './chunks.ts';

const bundle = join(__dirname, 'main.cjs');
const cacheFile = join(__dirname, `main.${BUILD_ID}.${process.versions.node}.cache`);

/** The hash of the main bundle. V8 checks only the length of the source that a cache was made from. */
declare const BUILD_ID: string;

const RUNS_STEPS = ['start', 'retry', 'exec', 'restart', 'carry-on'];

function startKeeper(script: string): KeeperProcess {
  return (require('../process/spawn-keeper.ts') as typeof import('../process/spawn-keeper.ts')).spawnKeeper(script);
}

function readCache(): Buffer | undefined {
  try {
    return readFileSync(cacheFile);
  } catch {
    return undefined;
  }
}

function writeCache(script: Script): void {
  try {
    writeFileSync(`${cacheFile}.${process.pid}`, script.createCachedData());
    renameSync(`${cacheFile}.${process.pid}`, cacheFile);
  } catch {
    // An installation that cannot be written to is only a little slower.
  }
}

function drained(stream: NodeJS.WriteStream): Promise<unknown> {
  return new Promise((resolve) => (stream.writableLength === 0 ? resolve(undefined) : stream.write('', resolve)));
}

async function launch(): Promise<void> {
  const argv = process.argv.slice(2);
  const keeper = join(__dirname, 'keeper.cjs');
  // The keeper is a second Node process, and its boot is the longest part of a short run.
  const bootingKeeper = RUNS_STEPS.includes(argv[0] ?? '') ? startKeeper(keeper) : undefined;
  const cachedData = readCache();
  const script = new Script(readFileSync(bundle, 'latin1'), { filename: bundle, cachedData });
  const cli = linkChunks(script, join(__dirname, 'rest.txt'), require)('./main.js') as { main: typeof main };
  const code = await cli.main({ entry: __filename, keeper, build: BUILD_ID, bootingKeeper }, argv);
  // A cache holds the functions that have run, and no command runs more of them than a `start` that works.
  if ((!cachedData || script.cachedDataRejected) && argv[0] === 'start' && code === 0) writeCache(script);
  await Promise.all([drained(process.stdout), drained(process.stderr)]);
  process.exit(code);
}

void launch();
