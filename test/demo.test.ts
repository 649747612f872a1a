import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { onTerminal } from './cli/terminal.ts';
import { command, eventually, test } from './support/sandbox.ts';
import { Client } from './support/server.ts';

const root = join(import.meta.dirname, '..');
const demo = ['--import', join(root, 'node_modules/tsx/dist/loader.mjs'), join(root, 'demo/main.ts')];
const MENU = '[q] decide later: ';
const run = promisify(execFile);

test('with no terminal and no sandbox, the demo stops at the review, and the commands that it prints finish the loop', async ({
  box,
}) => {
  box.program('bwrap', 'exit 1');
  const options = { env: { ...box.env, REPRISE_UNDER_TEST: command() } };
  const { stdout } = await run(process.execPath, demo, options);
  expect(stdout).toMatch(
    /outside a sandbox.*I am a scripted stand-in.*✗ npm test fails.*joins words with hyphens.*✓ npm test passes/s,
  );
  expect(box.exists('home')).toBe(false);

  const line = (text) => stdout.split('\n').find((each) => each.includes(text));
  const type = (text) => run('sh', ['-ec', [line('export '), line('reprise()'), text].join('\n')], options);
  await type(line('human-task complete'));
  await eventually('the landing', async () =>
    (await type('reprise status do:demo')).stdout.includes('Result: Succeeded'),
  );
}, 120_000);

test('on a terminal, the demo goes round the loop, and takes a decision from Cockpit too', async ({ box }) => {
  const terminal = onTerminal(box, [], { node: demo, env: { REPRISE_UNDER_TEST: command(), PAGER: 'cat' } });
  await terminal.answers(MENU, 'r');
  await terminal.answers('> ', 'Refuse an empty title\r\r');
  await terminal.shows('at least one letter');
  await terminal.shows(MENU);

  const [, url, link] = /^(http:\S+)\/login#(\S+)$/m.exec(terminal.text);
  const { token } = await new Client(url).post('/auth/link', { token: link });
  await new Client(url, { Authorization: `Bearer ${token}` }).post('/dag-runs/do/demo/human-tasks/review/complete');
  expect(await terminal.exitCode()).toBe(0);
  expect(terminal.text).toMatch(/Landed \w{12} on main\..*Make slugify drop accents.*2 files changed/s);
}, 180_000);
