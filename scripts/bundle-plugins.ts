import { createRequire } from 'node:module';
import type { OnLoadResult, OnResolveResult, Plugin } from 'esbuild';

const require = createRequire(import.meta.url);

/** Each of these takes Node milliseconds to load, so it loads when something first reads from it. */
export const lazyBuiltins: Plugin = {
  name: 'lazy-builtins',
  setup(build): void {
    const filter = /^node:(child_process|crypto|fs\/promises|os|readline|stream\/promises|timers\/promises|zlib)$/;
    build.onResolve({ filter }, ({ path, namespace, kind }): OnResolveResult | undefined =>
      namespace === 'file' && kind === 'import-statement' ? { path, namespace: 'lazy' } : undefined,
    );
    build.onLoad({ filter, namespace: 'lazy' }, ({ path }): OnLoadResult => {
      const names = JSON.stringify(Object.keys(require(path)));
      const getter = `{ enumerable: true, get: () => require('${path}')[name] }`;
      return { contents: `for (const name of ${names}) Object.defineProperty(exports, name, ${getter});` };
    });
  },
};

const SQLITE_ADDON = 'better-sqlite3/build/Release/better_sqlite3.node';

/**
 * Bundles the JavaScript of better-sqlite3, a dozen files that every command loads, and leaves its addon where it was
 * installed. The two must be of one version, so the dependency is pinned.
 */
export const bundledSqlite: Plugin = {
  name: 'bundled-sqlite',
  setup(build): void {
    build.onResolve({ filter: /^better-sqlite3$/ }, ({ path }): OnResolveResult => ({ path: require.resolve(path) }));
    build.onResolve({ filter: /^bindings$/ }, ({ path }): OnResolveResult => ({ path, namespace: 'addon' }));
    build.onLoad(
      { filter: /^bindings$/, namespace: 'addon' },
      (): OnLoadResult => ({
        contents: `module.exports = () => require('${SQLITE_ADDON}');`,
      }),
    );
  },
};
