import { execFile } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { command, test } from './support/sandbox.ts';

/** Makes Node throw what it does on loading an addon that was built for another major version. */
const OTHER_NODE = `process.dlopen = () => { throw Object.assign(new Error("The module 'better_sqlite3.node'\\nwas compiled \
against a different Node.js version using\\nNODE_MODULE_VERSION 115. This version of Node.js requires\\n\
NODE_MODULE_VERSION 127."), { code: 'ERR_DLOPEN_FAILED' }) }`;

/** Each gives Node's arguments for a command that cannot load SQLite. */
const installations = {
  'has no package': (box) => {
    cpSync(dirname(command()), box.path('dist'), { recursive: true });
    return [box.path('dist/reprise.cjs')];
  },
  'has a package without its addon': (box) => {
    for (const name of ['better-sqlite3', 'better-sqlite3-napi']) {
      const installed = join(import.meta.dirname, '../node_modules', name);
      const filter = (path) => !/\/(build|prebuilds|deps)$/.test(path);
      if (existsSync(installed)) cpSync(installed, box.path('node_modules', name), { recursive: true, filter });
    }
    return installations['has no package'](box);
  },
  'was made by another Node': (box) => ['--require', box.write('other-node.cjs', OTHER_NODE), command()],
};

test.for([
  ['has no package', 'is not installed for'],
  ['has a package without its addon', 'is not installed for'],
  ['was made by another Node', 'was built for another version of Node, and this is'],
])('SQLite is explained in one line, in an installation that %s', async ([installation, problem], { box }) => {
  const args = [...installations[installation](box), 'history'];
  const { code, stderr } = await promisify(execFile)(process.execPath, args, { env: box.env }).catch((error) => error);
  expect(code).toBe(1);
  expect(stderr).toContain(`SQLite's binding ${problem} Node ${process.versions.node}.`);
  expect(stderr).toMatch(/^Error: .*install Reprise again.*\n$/);
});
