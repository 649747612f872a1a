import { createHash } from 'node:crypto';
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { bundleMain } from './bundle-main.ts';
import { lazyBuiltins } from './bundle-plugins.ts';
import { withStableShapes } from './stable-shapes.ts';

const root = join(import.meta.dirname, '..');

/** These are installed only because other dependencies need them as peers. */
const PEERS = ['pg', 'zod'];

/** A development dependency is bundled, which lets the code cache cover it. The others load from `node_modules`. */
const common: BuildOptions = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  format: 'cjs',
  external: [...Object.keys(manifest.dependencies).filter((name) => !PEERS.includes(name)), 'pg-native'],
  // Node 20 has no `navigator`, and without one pg loads all of `fetch` to find out what it runs on. Any object will do.
  define: { navigator: 'process', 'navigator.userAgent': '"Node.js"' },
  // Code that runs through `vm.Script` cannot use `import()`.
  supported: { 'dynamic-import': false },
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: 'none',
  plugins: [lazyBuiltins],
  metafile: true,
  logLevel: 'warning',
};

/** Builds the command into a directory, and returns the path of its executable. */
export async function bundle(outDir: string): Promise<string> {
  rmSync(outDir, { recursive: true, force: true });
  mkdirSync(outDir, { recursive: true });
  const main = join(outDir, 'main.cjs');
  const keeper = join(outDir, 'keeper.cjs');
  const executable = join(outDir, 'reprise.cjs');
  const [inputs] = await Promise.all([
    bundleMain(outDir, common),
    build({ ...common, entryPoints: ['src/process/keeper/main.ts'], outfile: keeper }),
  ]);
  writeFileSync(keeper, withStableShapes(readFileSync(keeper, 'utf8')));
  const id = createHash('sha256').update(readFileSync(main)).digest('hex').slice(0, 12);
  await build({
    ...common,
    entryPoints: ['src/launcher/reprise.ts'],
    outfile: executable,
    banner: { js: '#!/usr/bin/env node' },
    define: { BUILD_ID: JSON.stringify(id) },
  });
  chmodSync(executable, 0o755);
  cpSync(join(root, 'examples'), join(outDir, 'examples'), {
    recursive: true,
    filter: (path: string): boolean => !path.endsWith('.test.yaml'),
  });
  writeFileSync(join(outDir, 'THIRD-PARTY-LICENSES.txt'), bundledLicences(inputs));
  return executable;
}

function bundledLicences(inputs: readonly string[]): string {
  const packages = inputs.flatMap((path) => /^[^:]*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  return [...new Set(packages)]
    .sort()
    .map((dir) => `${dir.replace(/.*node_modules\//, '')}\n\n${licenceOf(join(root, dir))}`)
    .join('\n\n');
}

/** A package that ships no licence file names its licence, and where the text is, in its manifest. */
function licenceOf(dir: string): string {
  const file = readdirSync(dir).find((name) => /^licen[cs]e/i.test(name));
  if (file) return readFileSync(join(dir, file), 'utf8');
  const { license, repository } = JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'));
  if (!license || !repository?.url) throw new Error(`${dir} is bundled, but has no licence`);
  return `${license} licence: see ${repository.url}\n`;
}
