// The `reprise` executable. It runs the bundle through V8's code cache, which saves a third of a short command.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { main } from '../cli/main.ts';
import type { KeeperProcess } from '../process/spawn-keeper.ts';
import { linkChunks } from './chunks.ts';
import { CodeCache } from './code-cache.ts';

/** The hash of the main bundle. V8 checks only the length of the source that a cache was made from. */
declare const BUILD_ID: string;

const RUNS_STEPS = ['start', 'retry', 'exec', 'restart', 'carry-on'];

function startKeeper(script: string): KeeperProcess {
  return (require('../process/spawn-keeper.ts') as typeof import('../process/spawn-keeper.ts')).spawnKeeper(script);
}

function drained(stream: NodeJS.WriteStream): Promise<unknown> {
  return new Promise((resolve) => (stream.writableLength === 0 ? resolve(undefined) : stream.write('', resolve)));
}

async function launch(): Promise<void> {
  const argv = process.argv.slice(2);
  const keeper = join(__dirname, 'keeper.cjs');
  // The keeper is a second Node process, and its boot is the longest part of a short run.
  const bootingKeeper = RUNS_STEPS.includes(argv[0] ?? '') ? startKeeper(keeper) : undefined;
  const cache = new CodeCache(join(__dirname, `cache-${BUILD_ID}-${process.versions.node}`));
  const bundle = join(__dirname, 'main.cjs');
  // Each command runs other parts of the main script, and reading compiled code that it does not need would slow it.
  const script = cache.compile(readFileSync(bundle, 'latin1'), bundle, `main-${/^[a-z-]*/.exec(argv[0] ?? '')}`);
  const cli = linkChunks(script, join(__dirname, 'rest.txt'), cache, require)('./main.js') as { main: typeof main };
  const stopOptimising = (): void => cache.stopOptimising();
  const code = await cli.main({ entry: __filename, keeper, build: BUILD_ID, bootingKeeper, stopOptimising }, argv);
  // A command that failed has run little of what the next will need.
  if (code === 0) cache.save();
  await Promise.all([drained(process.stdout), drained(process.stderr)]);
  process.exit(code);
}

void launch();
