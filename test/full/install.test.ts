// The README's ways to install, from the registry's packages, on Node 24 with no compiler.
import { execFile } from 'node:child_process';
import { cpSync, existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { node24Bin } from '../support/node-24.ts';
import { freePort } from '../support/postgres.ts';
import { eventually, test } from '../support/sandbox.ts';

const root = join(import.meta.dirname, '../..');
const timeout = 900_000;
const exec = promisify(execFile);

/** Commits this checkout's files to `source/`, and returns a shell that has only this Node and npm. */
async function machine(box, npmVersion) {
  const { stdout: files } = await exec('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: root,
  });
  for (const file of files.split('\0').filter((each) => each && existsSync(join(root, each))))
    cpSync(join(root, file), box.path('source', file));
  box.repository({}, 'source');

  for (const tool of ['cc', 'c++', 'gcc', 'g++', 'clang', 'make', 'python', 'python3']) box.program(tool, 'exit 127');
  await exec('npm', ['install', '--prefix', box.path('npm'), `npm@${npmVersion}`]);
  symlinkSync(box.path('npm/node_modules/npm/bin/npm-cli.js'), box.path('bin/npm'));
  symlinkSync(join(await node24Bin(), 'node'), box.path('bin/node'));

  const PATH = [box.path('bin'), box.path('global/bin'), '/usr/bin', '/bin'].join(':');
  // npm needs the caller's registry, proxy and cache.
  const { NODE_ENV, REPRISE_UNDER_TEST, ...inherited } = process.env;
  const env = { ...inherited, ...box.env, HOME: process.env.HOME, PATH, npm_config_prefix: box.path('global') };
  box.env.PATH = PATH;
  const shell = async (script) => (await exec('sh', ['-ec', script], { cwd: box.root, env })).stdout;
  expect(await shell('node --version; npm --version')).toMatch(new RegExp(`^v24\\..*\\n${npmVersion}\\.`));
  return shell;
}

/** Uses each part that is loaded apart from the main script: SQLite, the keeper's addon, jq, the server and Cockpit. */
async function expectItToWork(box) {
  const options = { cwd: box.root, env: box.env };
  const reprise = (...args) => exec('reprise', args, options);
  box.workflow(`type: chain
steps:
  - {action: jq.filter, with: {filter: .n + 1, data: {n: 41}}, output: ANSWER}
  - {id: look, action: human.task, with: {prompt: Go?}}
  - run: echo $ANSWER > <root>/answer`);
  await reprise('start', '--run-id', 'r', 'flow');
  await reprise(...box.decision('complete', 'look'));
  await eventually('the last step', () => box.read('answer'));
  expect(box.read('answer')).toBe('42\n');

  const addon = `require('@koromix/koffi-${process.platform}-${process.arch}').load(null)`;
  await exec('node', ['--eval', addon], { ...options, cwd: box.path('global/lib/node_modules/reprise') });

  const port = await freePort();
  box.children.push(execFile('reprise', ['server', '--port', String(port)], options));
  const page = await eventually('Cockpit', () => fetch(`http://127.0.0.1:${port}/`).catch(() => undefined));
  expect(await page.text()).toMatch(/<script[^>]+src=/);
}

test('with npm 12, a fresh clone starts, and the tarball that it packs installs', { timeout }, async ({ box }) => {
  const shell = await machine(box, 12);
  expect(await shell('cd source; npm start </dev/null')).toContain('The run waits for you');
  expect(await shell('cd source; git status --short')).toBe('');
  await shell('cd source; npm pack --pack-destination ..');
  box.remove('source');
  await shell('npm install -g ./reprise-*.tgz');
  await expectItToWork(box);
});

test.for([
  [10, '--install-links'],
  [12, '--allow-git=root'],
])('with npm %i and %s, a git URL installs', { timeout }, async ([npmVersion, flag], { box }) => {
  const shell = await machine(box, npmVersion);
  await shell(`npm install -g ${flag} git+file://${box.path('source')}`);
  await expectItToWork(box);
});
