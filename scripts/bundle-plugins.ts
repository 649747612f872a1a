import type { OnLoadResult, OnResolveResult, Plugin } from 'esbuild';

/** Each of these takes Node milliseconds to load, so it loads when something first reads from it. */
export const lazyBuiltins: Plugin = {
  name: 'lazy-builtins',
  setup(build): void {
    const filter = /^node:(child_process|crypto|fs\/promises|os|readline|stream\/promises|timers\/promises|zlib)$/;
    build.onResolve({ filter }, ({ path, namespace, kind }): OnResolveResult | undefined =>
      namespace === 'file' && kind === 'import-statement' ? { path, namespace: 'lazy' } : undefined,
    );
    // esbuild copies a module's own properties when it imports it, and keeps its prototype.
    build.onLoad(
      { filter, namespace: 'lazy' },
      ({ path }): OnLoadResult => ({
        contents: `module.exports = Object.create(new Proxy({}, { get: (_, name) => require('${path}')[name] }));`,
      }),
    );
  },
};
