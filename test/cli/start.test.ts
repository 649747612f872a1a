import { expect } from 'vitest';
import { eventually, test } from '../support/sandbox.ts';
import { onTerminal } from './terminal.ts';
import { blocked, oneStep } from './workflows.ts';

const echoing = 'params: [{word: default}]\nsteps:\n  - run: echo "$word" >> <root>/words\n';

test('a failed run exits 1 and says why, unless quiet', async ({ box }) => {
  const { code, stdout, stderr } = await box.start('steps:\n  - id: a\n    run: echo oops >&2; exit 7\n');
  expect(code).toBe(1);
  expect(stdout).toMatch(/^Failed - .*a \(.*\) \[failed\].*stderr: .*\n[│ ]+oops\n.*error: .*\nResult: Failed\n$/s);
  expect(stderr).toContain('Error: failed to execute the dag-run flow (dag-run ID: r): ');
  expect(await box.fails(['start', '-q', 'flow'])).toMatchObject({ stdout: '', stderr: '' });
  expect((await box.fails(['start', '-r', 'r', 'flow'])).stderr).toContain('already exists');
});

test('log lines are JSON when the config says so', async ({ box }) => {
  box.write('home/config.yaml', 'log_format: json\n');
  const lines = (await box.start(oneStep)).stderr.trim().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ level: 'INFO', msg: 'run succeeded', run: 'flow:r' }),
  );
});

test('the first source of params wins, even when it is empty', async ({ box }) => {
  box.workflow(echoing);
  const input = '\uFEFF{"word": "piped"}\r\n';
  await box.succeeds(['start', 'flow', '--params-stdin', '-p', 'word=flag', '--', 'word=two words'], { input });
  await box.succeeds(['start', 'flow', '--params-stdin', '-p', 'word="a flag"'], { input });
  await box.succeeds(['start', 'flow', '--params-stdin'], { input });
  await box.succeeds(['start', 'flow', '--params-stdin', '--params='], { input });
  await box.succeeds(['start', 'flow', '-p', 'word=flag', '--']);
  expect(box.lines('words')).toEqual(['two words', 'a flag', 'piped', 'default', 'default']);
});

test('too much on stdin records no run', async ({ box }) => {
  const { stderr } = await box.start(echoing, ['--params-stdin'], { input: ' '.repeat(1_048_577) });
  expect(stderr).toContain('1048576 bytes');
  expect(await box.status()).toBeUndefined();
});

test('--from-run-id reuses the stored definition and params', async ({ box }) => {
  await box.start(echoing, ['--', 'word=kept']);
  box.workflow('steps: [{run: "false"}]');
  await box.succeeds(['start', '--from-run-id', 'r', '-r', 'again', '-N', 'copy', 'flow']);
  expect(box.lines('words')).toEqual(['kept', 'kept']);
  expect((await box.status('copy', 'again')).params).toBe('word=kept');
});

test('--only and retry --step run the steps named', async ({ box }) => {
  const steps = ['a', 'b', 'c'].map((id) => `  - id: ${id}\n    run: echo ${id} >> <root>/ran\n`);
  await box.start(`type: chain\nsteps:\n${steps.join('')}`, ['--only', 'a', '--only', 'c']);
  await box.succeeds(['retry', '-r', 'r', '--step', 'b', '--downstream', 'flow']);
  expect(box.lines('ran')).toEqual(['a', 'c', 'b', 'c']);
});

test.for(['SIGINT', 'SIGTERM'])('%s aborts the run', async (signal, { box }) => {
  box.workflow(blocked);
  const { child, ended } = box.spawn(['start', 'flow']);
  await eventually('the step', () => box.exists('started'));
  child.kill(signal);
  expect(await ended).toMatchObject({ code: 1, stdout: expect.stringMatching(/Result: Aborted\n$/) });
});

test('a terminal gets live progress in place of log lines, and no secret', async ({ box }) => {
  const secret = 'secrets: [{name: TOKEN, provider: env, key: TOKEN}]';
  box.workflow(`${secret}${blocked}  - id: tell\n    depends: work\n    run: echo "token $TOKEN"\n`);
  const terminal = onTerminal(box, ['start', 'flow'], { env: { TOKEN: 'hunter2-hunter2' } });
  await terminal.shows('0/2 steps');
  await terminal.shows('work  running');
  box.write('go', '');
  expect(await terminal.exitCode()).toBe(0);
  expect(terminal.raw).toContain('Result: \x1b[32mSucceeded');
  expect(terminal.text).toContain('token *');
  expect(terminal.text).not.toMatch(/INFO|hunter2/);
});

test.for([[[]], [['--shell', 'sh']]])('exec %j passes its arguments as they are', async ([flags], { box }) => {
  box.program('record', 'printf "[%s]" "$PWD" "$NOTE" "$FROM_FILE" "$@" > <root>/seen');
  box.write('a $dir/vars', 'FROM_FILE=yes\n');
  const args = ['$HOME', '\\${env.HOME}', "it's; `id`", '', 'two\nlines', '--help', '"q"', '*', 'é\x7f'];
  const options = ['-r', 'r', '--workdir', 'a $dir', '-E', 'NOTE=$HOME', '--dotenv', 'vars', ...flags];
  await box.succeeds(['exec', ...options, '--', 'record', ...args]);
  expect(box.read('seen')).toBe([box.path('a $dir'), '$HOME', 'yes', ...args].map((arg) => `[${arg}]`).join(''));
  expect((await box.status('exec-record')).steps).toMatchObject([{ name: 'main', status: 'succeeded' }]);
});

test('exec --worker-label selects a worker, and needs queues', async ({ box }) => {
  const args = ['exec', '--worker-label', 'gpu=yes', '--', 'true'];
  expect((await box.succeeds(args)).stderr).toContain('this store has no workers');
  expect((await box.fails(args, { env: { DAGU_QUEUE_ENABLED: 'false' } })).stderr).toContain('requires queues');
});

test('dry runs and records nothing, and warns of what the host lacks', async ({ box }) => {
  box.workflow('steps:\n  - id: a\n    run: touch <root>/ran\n  - id: b\n    run: no-such-program\n');
  const { stdout, stderr } = await box.succeeds(['dry', 'flow']);
  expect(stdout).toMatch(/a .*\[succeeded\].*Result: Succeeded\n$/s);
  expect(stderr).toMatch(/Dry run: step may fail on this host.*no-such-program/);
  const { checks } = JSON.parse((await box.succeeds(['dry', '-f', 'json', 'flow'])).stdout);
  expect(checks).toMatchObject([{ step: 'b', field: 'run' }]);
  expect([box.exists('ran'), box.exists('home/reprise')]).toEqual([false, false]);
});
