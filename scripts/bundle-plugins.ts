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
