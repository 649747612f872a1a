import { defineConfig } from 'vitest/config';

const patient = { testTimeout: 60_000, hookTimeout: 60_000 };

export default defineConfig({
  test: {
    projects: [
      { test: { name: 'unit', include: ['src/**/*.test.ts'], ...patient } },
      { test: { name: 'program', include: ['test/**/*.test.ts'], globalSetup: 'test/support/build.ts', ...patient } },
    ],
  },
});
