import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type BuildOptions, build, type OnLoadResult, type OnResolveResult, type Plugin } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };

/** Version 12 finds its addon by reading a stack trace, which in a bundle leads to the wrong place. */
const addonByName: Plugin = {
  name: 'addon-by-name',
  setup(builder): void {
    builder.onResolve({ filter: /^bindings$/ }, ({ path }): OnResolveResult => ({ path, namespace: 'addon' }));
    builder.onLoad(
      { filter: /./, namespace: 'addon' },
      (): OnLoadResult => ({
        contents: "module.exports = (name) => require(__dirname.concat('/../build/Release/', name));",
      }),
    );
  },
};

interface Library {
  readonly name: string;
  readonly text: string;
  readonly inputs: readonly string[];
}

/**
 * The JavaScript of each version of better-sqlite3 that is installed, as one module in place of a dozen files. The addons
 * stay in their packages, so `package.json` has to name exact versions of them.
 */
export function bundleSqlite(options: BuildOptions): Promise<Library[]> {
  const installed = Object.keys(manifest.optionalDependencies).filter((name) =>
    existsSync(join(options.absWorkingDir ?? '', 'node_modules', name)),
  );
  return Promise.all(
    installed.map(async (name) => {
      const { outputFiles: [output] = [], metafile } = await build({
        ...options,
        entryPoints: [name],
        banner: { js: `const __dirname = require('node:path').dirname(require.resolve('${name}'));` },
        plugins: [addonByName],
        write: false,
      });
      return { name, text: output?.text ?? '', inputs: Object.keys(metafile?.inputs ?? {}) };
    }),
  );
}
