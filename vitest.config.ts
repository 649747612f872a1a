import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

const patient = { testTimeout: 120_000, hookTimeout: 120_000 };
/** Test files take turns in a few processes, since starting one and importing the source costs more than most files do. */
const sharing = { isolate: false, restoreMocks: true, unstubEnvs: true };

/** A module that is already loaded would miss a mock or a stubbed variable, so these files get a process each. */
const mocking = ['src', 'web/src']
  .flatMap((dir) =>
    readdirSync(join(import.meta.dirname, dir), { recursive: true, encoding: 'utf8' }).map((name) => join(dir, name)),
  )
  .filter(
    (file) =>
      file.endsWith('.test.ts') && /vi\.(mock|stubEnv)\(/.test(readFileSync(join(import.meta.dirname, file), 'utf8')),
  );

export default defineConfig({
  test: {
    // Most tests spend their time waiting for the command, so one worker a core would leave the cores idle.
    maxWorkers: availableParallelism() + 2,
    projects: [
      {
        test: {
          name: 'unit',
          include: ['src/**/*.test.ts', 'web/src/**/*.test.ts'],
          exclude: mocking,
          ...sharing,
          ...patient,
        },
      },
      { test: { name: 'mocking', include: mocking, ...patient } },
      {
        test: {
          name: 'program',
          include: ['test/**/*.test.ts'],
          exclude: ['test/full/**'],
          globalSetup: 'test/support/build.ts',
          ...sharing,
          ...patient,
        },
      },
      {
        test: {
          name: 'full',
          include: ['test/full/**/*.test.ts'],
          globalSetup: 'test/support/build-full.ts',
          ...patient,
          testTimeout: 180_000,
          expect: { poll: { timeout: 30_000 } },
        },
      },
    ],
  },
});
