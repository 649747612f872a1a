import { join } from 'node:path';
import react from '@vitejs/plugin-react';
import { build } from 'vite';

/** Builds Cockpit into `web/` beside the executable, where the server looks for it. */
export async function bundleWeb(outDir: string): Promise<void> {
  // Vite takes the flavour of React from NODE_ENV, which a test runner sets. Tests must see what ships.
  const { NODE_ENV } = process.env;
  process.env.NODE_ENV = 'production';
  try {
    await build({
      configFile: false,
      root: join(import.meta.dirname, '..', 'web'),
      base: './',
      plugins: [react()],
      logLevel: 'warn',
      build: {
        outDir: join(outDir, 'web'),
        emptyOutDir: true,
        rolldownOptions: {
          // Some libraries carry directives for other tools, which mean nothing in a bundle.
          onLog: (level, log, report) => log.code === 'MODULE_LEVEL_DIRECTIVE' || report(level, log),
        },
        reportCompressedSize: false,
        // The main chunk is just over Vite's 500 kB, and the warning would be the first thing that a new user sees.
        chunkSizeWarningLimit: 600,
        license: { fileName: 'THIRD-PARTY-LICENSES.txt' },
      },
    });
  } finally {
    if (NODE_ENV === undefined) delete process.env.NODE_ENV;
    else process.env.NODE_ENV = NODE_ENV;
  }
}
