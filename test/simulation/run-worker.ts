import { execFile } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import manifest from '../../package.json' with { type: 'json' };
import { withStableShapes } from '../../scripts/stable-shapes.ts';

/** A simulation makes much short-lived garbage, and has no hot loop that would repay the compiler's inlining. */
const V8_FLAGS = ['--min-semi-space-size=64', '--max-semi-space-size=64', '--no-turbo-inlining'];

let builds = 0;

/** In a bundle, a lazy import takes no real time, which the simulated clock would not wait for. */
export async function buildWorker() {
  const outfile = join(import.meta.dirname, `../../.cache/simulation-${process.pid}-${++builds}.cjs`);
  await build({
    entryPoints: [join(import.meta.dirname, 'worker.ts')],
    outfile,
    bundle: true,
    platform: 'node',
    external: Object.keys(manifest.dependencies),
    supported: { 'dynamic-import': false },
    logLevel: 'error',
  });
  writeFileSync(outfile, withStableShapes(readFileSync(outfile, 'utf8')));
  return {
    async run(job) {
      const { stdout } = await promisify(execFile)(process.execPath, [...V8_FLAGS, outfile, JSON.stringify(job)], {
        maxBuffer: 2 ** 28,
      });
      return JSON.parse(stdout);
    },
    remove: () => rmSync(outfile),
  };
}

/** The names of a range of simulations. The prefix `w` gives those with workers. */
export function seeds(from, to, prefix = '') {
  return Array.from({ length: to - from }, (_, index) => `${prefix}${from + index}`);
}
