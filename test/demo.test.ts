import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { onTerminal } from './cli/terminal.ts';
import { command, eventually, test } from './support/sandbox.ts';

const root = join(import.meta.dirname, '..');
const demo = ['--import', join(root, 'node_modules/tsx/dist/loader.mjs'), join(root, 'demo/main.ts')];
const MENU = '[q] quit: ';
const run = promisify(execFile);

test('with no terminal, the demo stops at the review, and the commands that it prints finish the loop', async ({
  box,
}) => {
  const options = { env: { ...box.env, REPRISE_UNDER_TEST: command() } };
  const { stdout } = await run(process.execPath, demo, options);
  expect(stdout).toContain('I am a scripted stand-in');
  expect(stdout).toContain('accents are lost');
  expect(box.exists('home')).toBe(false);

  const lines = stdout.slice(stdout.indexOf('To go on:')).split('\n');
  const line = (text) => lines.find((each) => each.includes(text));
  const type = (text) => run('sh', ['-ec', [line('export '), line('reprise()'), line(text)].join('\n')], options);
  const reaches = (result) =>
    eventually(result, async () => (await type('reprise status')).stdout.includes(`Result: ${result}`));
  await type('push-back');
  await reaches('Waiting');
  expect((await type('reprise status')).stdout).toContain('- feedback: Refuse an empty title');
  await type('complete');
  await reaches('Succeeded');
}, 120_000);

test('on a terminal, the demo opens Cockpit at the review and goes round the whole loop', async ({ box }) => {
  box.program('browser', 'echo "$1" > <root>/opened');
  const terminal = onTerminal(box, [], {
    node: demo,
    env: { REPRISE_UNDER_TEST: command(), BROWSER: 'browser', PAGER: 'cat' },
  });
  await terminal.answers('Round 1 is open', '\n');
  const link = new URL(await eventually('the browser', () => box.read('opened')));
  expect(Buffer.from(link.hash.split('.')[1], 'base64url').toString()).toBe('/dag-runs/slugify/demo/actions');
  expect((await fetch(new URL('/api/v1/health', link))).status).toBe(200);
  await terminal.answers(MENU, 'r');
  await terminal.answers('> ', 'Refuse an empty title\r\r');
  await terminal.answers('Round 2 is open', '\n');
  await terminal.shows('at least one letter');
  await terminal.answers(MENU, 'c');
  await terminal.answers('Press Enter to close', '\n');
  expect(await terminal.exitCode()).toBe(0);
  expect(terminal.text).toContain('Result: Succeeded');
}, 180_000);
