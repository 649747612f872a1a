import { execFileSync } from 'node:child_process';
import { appendFileSync, readdirSync, truncateSync } from 'node:fs';
import { expect } from 'vitest';
import { command, eventually, test } from '../support/sandbox.ts';
import { blocked, reviewed } from './workflows.ts';

const statusText = async (box, ...flags) => (await box.succeeds(['status', ...flags, 'flow'])).stdout;

test('a waiting run shows its task, and commands that work when pasted', async ({ box }) => {
  box.write("it's home/dags/flow.yaml", reviewed.replaceAll('<root>', box.root));
  const home = ['--dagu-home', "it's home"];
  await box.succeeds(['start', ...home, 'flow']);
  const { stdout, stderr } = await box.succeeds(['status', ...home, 'flow']);
  expect(stderr).toBe('');
  expect(stdout).toMatch(/^Waiting - \d{4}-.*Z\n.*Result: Waiting\n$/s);
  expect(stdout).toContain('├─check [waiting]\n│ ├─step id: check\n│ ├─prompt: Is the draft good?\n│ ├─form: {"type"');
  expect(stdout).toContain('\n└─publish\n');
  expect(stdout).toContain("--input 'feedback=<string>'");

  box.program('reprise', `exec node '${command()}' "$@"`);
  const [pasted] = /reprise human-task complete.*/.exec(stdout);
  const said = execFileSync('sh', ['-c', pasted], { cwd: '/', env: box.env, encoding: 'utf8' });
  expect(said).toBe('Completed human task check; DAG-run queued for resume.\n');
});

test('logs are cut to their tail, and cannot drive the terminal', async ({ box }) => {
  await box.start(`steps:\n  - run: seq 59; printf '\\033]0;title\\007\\033[2Jlast\\010\\n'\n`);
  const text = await statusText(box);
  expect(text).toMatch(/\.\.\. \(10 more lines\)\n +11\n.* 59\n +last\n/s);
  expect(text).not.toContain('\x1b');

  // Larger than any buffer can be, and sparse.
  const { stdout: log } = (await box.status()).steps[0];
  truncateSync(log, 5 * 2 ** 30);
  appendFileSync(log, '\nthe end\n');
  expect(await statusText(box)).toMatch(/the log has 5120\.0 MiB\)\n +the end\n/);
});

test('a repeat that ran out says so', async ({ box }) => {
  await box.start('steps:\n  - run: "true"\n    repeat_policy: {repeat: until, condition: "false", limit: 2}\n');
  expect(await statusText(box)).toMatch(/attempts: 2\n.*limit reached, check not passed/);
  expect((await box.status()).steps[0]).toMatchObject({ limitReached: true, attempts: [{}, { repeatIndex: 1 }] });
});

test('a run whose process died is interrupted, and retry carries it on', async ({ box }) => {
  box.workflow(blocked);
  const { child, ended } = box.spawn(['start', '-r', 'r', 'flow']);
  await eventually('the step', () => box.exists('started'));
  expect(await statusText(box)).toMatch(/\[running\].*Status: Running\n$/s);
  child.kill('SIGKILL');
  await ended;

  const text = await statusText(box);
  expect(text).toMatch(/^Interrupted.*reprise retry --run-id r flow\n.*Result: Interrupted\n$/s);
  expect(text).not.toMatch(/running/i);
  expect((await box.status()).status).toBe('interrupted');
  expect((await box.succeeds(['history', '--status', 'running'])).stdout).toBe('');
  box.write('go', '');
  await box.succeeds(['retry', '--run-id', 'r', 'flow']);
  expect(box.lines('started')).toHaveLength(1);
});

test('a decision that a step tried to make is shown as refused', async ({ box }) => {
  const forge = 'reprise human-task complete -r r --step ask flow || true';
  await box.start(`steps:\n  - run: ${forge}\n  - {id: ask, action: human.task, with: {prompt: Well?}}\n`);
  expect(await statusText(box)).toMatch(/refused: a decision on ask .*only a person may decide/);
});

test('child runs are named, expanded on request and shown by id', async ({ box }) => {
  const child = 'name: inner\nsteps:\n  - {id: deep, run: echo from-child}\n';
  await box.start(`steps:\n  - {action: dag.run, with: {dag: inner}}\n---\n${child}`);
  const [, id] = /subdag: (\S+)/.exec(await statusText(box));
  expect(await statusText(box, '--recursive-output')).toMatch(/subdag: .*\n.*deep .*\[succeeded\]/);
  expect(await statusText(box, '-r', 'r', '-s', id)).toContain('dag: inner');
});

test('a long run at rest is shown from a copy, which is never stale and can be lost', async ({ box }) => {
  box.env.TOKEN = 'hush-hush-hush';
  const many = Array.from({ length: 350 }, (_, index) => `  - {id: s${index}, action: noop}\n`).join('');
  const said = '  - {id: say, run: echo $TOKEN, output: SAID}\n';
  const ask = '  - {id: ask, action: human.task, with: {prompt: Go on?}}\n';
  box.workflow(`type: chain\nsecrets: [{name: TOKEN, provider: env, key: TOKEN}]\nsteps:\n${many}${said}${ask}`);
  await box.succeeds(['start', '--quiet', '--run-id', 'long', 'flow']);
  const [key] = readdirSync(box.path('home/reprise/data/runs'));
  const copies = Object.entries({ 'brief-view': [], view: ['--json'] }).map(([name, flags]) => {
    const copy = `home/reprise/data/runs/${key}/${name}.json`;
    return { copy, flags, waiting: box.read(copy) };
  });
  for (const { copy, flags, waiting } of copies) {
    expect(waiting).toContain('Go on?');
    expect(waiting).not.toContain('hush');
    const shown = await statusText(box, ...flags);
    box.write(copy, waiting.replace('Go on?', 'From the copy?'));
    expect(await statusText(box, ...flags)).toContain('From the copy?');
    box.write(copy, waiting.slice(0, 1000));
    expect(await statusText(box, ...flags)).toBe(shown);
  }

  await box.succeeds(['human-task', 'complete', '--run-id', 'long', '--step', 'ask', 'flow']);
  await eventually('the run to end', async () => (await statusText(box)).includes('Result: Succeeded'));
  for (const { copy, waiting } of copies) box.write(copy, waiting);
  expect(JSON.parse(await statusText(box, '--json')).status).toBe('succeeded');
  for (const { copy, waiting } of copies) box.write(copy, waiting);
  expect(await statusText(box)).toContain('Result: Succeeded');
});

test('the copy of a long run that is still going does not hide that its process has died', async ({ box }) => {
  const many = Array.from({ length: 350 }, (_, index) => `  - {id: s${index}, action: noop}\n`).join('');
  box.workflow(`type: chain${blocked.replace('steps:\n', `steps:\n${many}`)}`);
  const { child, ended } = box.spawn(['start', '--quiet', '-r', 'r', 'flow']);
  await eventually('the last step', () => box.exists('started'));
  const [key] = readdirSync(box.path('home/reprise/data/runs'));
  const copy = `home/reprise/data/runs/${key}/brief-view.json`;
  const lastStep = () => JSON.parse(box.read(copy) || '{}').view?.steps.find(({ name }) => name === 'work');
  await eventually('the engine to write the copy', () => lastStep()?.status === 'running');
  const written = box.read(copy);
  box.remove(copy);
  expect(await statusText(box)).toMatch(/Status: Running\n$/);
  expect(box.read(copy)).toBe(written);
  box.write(copy, box.read(copy).replace('"name":"work"', '"name":"from-the-copy"'));
  expect(await statusText(box)).toContain('from-the-copy');

  child.kill('SIGKILL');
  await ended;
  expect(await statusText(box)).toMatch(/Result: Interrupted\n$/);
  box.write('go', '');
  await box.succeeds(['retry', '--quiet', '--run-id', 'r', 'flow']);
  expect(await statusText(box)).toMatch(/Result: Succeeded\n$/);
});
