import { fork } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { withStableShapes } from '../../scripts/stable-shapes.ts';

/** A simulation makes much short-lived garbage. */
const V8_FLAGS = ['--min-semi-space-size=16'];

let builds = 0;

/** In a bundle, a lazy import takes no real time, which the simulated clock would not wait for. */
export async function buildWorker() {
  const outfile = join(import.meta.dirname, `../../.cache/simulation-${process.pid}-${++builds}.cjs`);
  await build({
    entryPoints: [join(import.meta.dirname, 'worker.ts')],
    outfile,
    bundle: true,
    platform: 'node',
    packages: 'external',
    supported: { 'dynamic-import': false },
    logLevel: 'error',
  });
  writeFileSync(outfile, withStableShapes(readFileSync(outfile, 'utf8')));
  return { start: () => startWorker(outfile), remove: () => rmSync(outfile) };
}

/** A process that takes one job after another, because V8 takes a thousand seeds to optimise the engine. */
function startWorker(script) {
  const child = fork(script, { execArgv: V8_FLAGS });
  return {
    run: (job) =>
      new Promise((resolve, reject) => {
        const fail = (code, signal) => reject(new Error(`the simulation's process ended with ${signal ?? code}`));
        child.once('exit', fail).once('message', (report) => {
          child.off('exit', fail);
          resolve(report);
        });
        child.send(job);
      }),
    stop: () => child.kill(),
  };
}

/** The names of a range of simulations. The prefix `w` gives those with workers. */
export function seeds(from, to, prefix = '') {
  return Array.from({ length: to - from }, (_, index) => `${prefix}${from + index}`);
}
