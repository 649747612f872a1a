import { createHash } from 'node:crypto';
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type BuildOptions, build, type Metafile } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { bundleMain } from './bundle-main.ts';
import { lazyBuiltins } from './bundle-plugins.ts';
import { withStableShapes } from './stable-shapes.ts';

const root = join(import.meta.dirname, '..');

/** What every command needs is bundled, and so is a development dependency. The rest loads when it is used. */
const common: BuildOptions = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  format: 'cjs',
  external: Object.keys(manifest.dependencies),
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
  const [metafile] = await Promise.all([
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
  writeFileSync(join(outDir, 'THIRD-PARTY-LICENSES.txt'), bundledLicences(metafile));
  return executable;
}

function bundledLicences(metafile?: Metafile): string {
  const packages = Object.keys(metafile?.inputs ?? {}).flatMap(
    (path) => /^[^:]*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  return [...new Set(packages)]
    .sort()
    .map((dir) => {
      const file = readdirSync(join(root, dir)).find((name) => /^licen[cs]e/i.test(name));
      if (!file) throw new Error(`${dir} is bundled, but has no licence file`);
      return `${dir.replace(/.*node_modules\//, '')}\n\n${readFileSync(join(root, dir, file), 'utf8')}`;
    })
    .join('\n\n');
}
