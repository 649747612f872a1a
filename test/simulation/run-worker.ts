import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import manifest from '../../package.json' with { type: 'json' };

let builds = 0;

/** In a bundle, a lazy import takes no real time, which the simulated clock would not wait for. */
export async function buildWorker(plugins = []) {
  const outfile = join(import.meta.dirname, `../../.cache/simulation-${process.pid}-${++builds}.cjs`);
  await build({
    entryPoints: [join(import.meta.dirname, 'worker.ts')],
    outfile,
    bundle: true,
    platform: 'node',
    external: Object.keys(manifest.dependencies),
    supported: { 'dynamic-import': false },
    logLevel: 'error',
    plugins,
  });
  return {
    async run(job) {
      const { stdout } = await promisify(execFile)(process.execPath, [outfile, JSON.stringify(job)], {
        maxBuffer: 2 ** 28,
      });
      return JSON.parse(stdout);
    },
    remove: () => rmSync(outfile),
  };
}
