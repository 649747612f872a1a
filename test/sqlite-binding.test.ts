import { execFile } from 'node:child_process';
import { cpSync } from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { command, test } from './support/sandbox.ts';

/** What Node throws on loading an addon that was built for another major version. */
const OTHER_NODE = `throw Object.assign(new Error("The module 'better_sqlite3.node'\\nwas compiled against a different \
Node.js version using\\nNODE_MODULE_VERSION 115. This version of Node.js requires\\nNODE_MODULE_VERSION 127."), \
{ code: 'ERR_DLOPEN_FAILED' })`;

test.for([
  ['is not installed for', undefined],
  ['was built for another version of Node, and this is', `module.exports = function () { ${OTHER_NODE} }`],
])('SQLite that cannot be loaded is explained in one line: %s', async ([problem, library], { box }) => {
  cpSync(dirname(command()), box.path('dist'), { recursive: true });
  for (const name of library ? ['better-sqlite3', 'better-sqlite3-napi'] : [])
    box.write(`node_modules/${name}/index.js`, library);
  const args = [box.path('dist/reprise.cjs'), 'history'];
  const { code, stderr } = await promisify(execFile)(process.execPath, args, { env: box.env }).catch((error) => error);
  expect(code).toBe(1);
  expect(stderr).toContain(`SQLite's binding ${problem} Node ${process.versions.node}.`);
  expect(stderr).toMatch(/^Error: .*install Reprise again.*\n$/);
});
