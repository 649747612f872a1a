import { expect } from 'vitest';
import { eventually, test } from '../support/sandbox.ts';
import { blocked, gated, oneStep, reviewed } from './workflows.ts';

const gate = (verb, ...flags) => ['approval', verb, '-r', 'r', '--step', 'plan', ...flags, 'flow'];

test('each decision prints one line, and a repeat says that it is one', async ({ box }) => {
  await box.start(reviewed);
  expect(await box.succeeds(box.decision('push-back', 'check', '--input', 'feedback=a=b, "c"'))).toMatchObject({
    stdout: 'Pushed back human task check to draft; DAG-run queued for resume.\n',
    stderr: '',
  });
  await box.reaches('waiting');
  expect(box.lines('drafts')).toEqual(['first', 'a=b, "c"']);
  const stale = await box.fails(box.decision('complete', 'check', '--expected-iteration', '0'));
  expect(stale.stderr).toContain('is at push-back iteration 1, not 0');
  await box.succeeds(box.decision('complete', 'check', '--inputs-json', '{"copies": 2}'));
  await box.reaches('succeeded');
  const again = await box.succeeds(box.decision('complete', 'check', '--input', 'copies=2'));
  expect(again.stdout).toBe('Human task check was already completed.\n');
});

test('a gate is pushed back and approved', async ({ box }) => {
  await box.start(gated);
  await box.succeeds(gate('push-back', '--input', 'TICKET=T-1'));
  await box.reaches('waiting');
  const { stdout } = await box.succeeds(gate('approve', '--input', 'TICKET=T-2', '--expected-iteration', '1'));
  expect(stdout).toBe('Approved step plan; DAG-run queued for resume.\n');
  await box.reaches('succeeded');
  expect([box.lines('plans').length, box.read('applied')]).toEqual([2, 'T-2\n']);
});

test('reject returns once the run has ended', async ({ box }) => {
  await box.start(gated);
  await box.succeeds(gate('reject', '--reason', 'too risky'));
  expect((await box.succeeds(['status', 'flow'])).stdout).toMatch(/too risky.*Result: Rejected\n$/s);
});

test('the inbox lists tasks and the gates of child runs, oldest first', async ({ box }) => {
  expect((await box.succeeds(['inbox', '--json'])).stdout).toBe('[]\n');
  box.workflow(reviewed, 'older');
  await box.succeeds(['start', '-r', 'o', 'older']);
  await box.start(`steps:\n  - {action: dag.run, with: {dag: inner}}\n---\nname: inner${gated}`);
  expect((await box.succeeds(['inbox'])).stdout).toMatch(/older:o +check .*good\?\n.*flow:r +plan \(in inner\)/);
  const [, { child }] = JSON.parse((await box.succeeds(['inbox', '--json'])).stdout);
  expect((await box.succeeds(['status', 'flow'])).stdout).toContain(`approve --run-id r --sub-run-id ${child.id}`);
  await box.succeeds(gate('approve', '-s', child.id, '--input', 'TICKET=T-3'));
  await box.reaches('succeeded');
});

test('stop without an id ends the runs that have started, even with their file gone bad', async ({ box }) => {
  await box.start(reviewed);
  await box.succeeds(['enqueue', '-r', 'later', 'flow']);
  box.workflow('steps: [');
  await box.succeeds(['stop', 'flow']);
  expect([(await box.status()).status, (await box.status('flow', 'later')).status]).toEqual(['aborted', 'queued']);
  await box.fails(['stop', '-r', 'unknown', 'flow']);
});

test('restart stops the run and starts another', async ({ box }) => {
  box.workflow(blocked);
  const first = box.spawn(['start', '-r', 'r', 'flow']);
  await eventually('the step', () => box.exists('started'));
  const second = box.spawn(['restart', 'flow']);
  expect((await first.ended).stdout).toContain('Result: Aborted');
  box.write('go', '');
  expect((await second.ended).stdout).toMatch(/run id: \w{22}\n.*Result: Succeeded/s);
  expect((await box.fails(['restart', 'flow'])).stderr).toContain('DAG flow is not running, current status: succeeded');
});

test('a queued run waits for a scheduler, unless it is dequeued', async ({ box }) => {
  box.workflow(oneStep);
  await box.succeeds(['enqueue', '-r', 'head', 'flow']);
  const again = await box.fails(['enqueue', '-r', 'head', 'flow']);
  expect(again.stderr).toContain('DAG "flow" with ID "head" already exists');
  const disabled = await box.fails(['enqueue', 'flow'], { env: { DAGU_QUEUE_ENABLED: 'false' } });
  expect(disabled.stderr).toContain('queues are disabled in configuration');
  const { stdout, stderr } = await box.succeeds(['enqueue', 'flow']);
  expect(stderr).toMatch(/Enqueued dag-run.*nothing serves the queue/s);
  expect((await box.succeeds(['status', 'flow'])).stdout).toContain('no scheduler is running');
  await box.succeeds(['dequeue', 'flow']);
  expect(await box.status('flow', 'head')).toBeUndefined();

  const id = stdout.trim();
  const scheduler = box.spawn(['scheduler'], { env: { REPRISE_SCHEDULER_PORT: '0' } });
  await box.reaches('succeeded', 'flow', id);
  expect((await box.fails(['dequeue', 'any', '-d', `flow:${id}`])).stderr).toContain('is not in queued status');
  scheduler.child.kill('SIGTERM');
  expect((await scheduler.ended).code).toBe(0);
});

test('name:id names a run, and not the latest of its workflow', async ({ box }) => {
  await box.start(reviewed);
  await box.succeeds(['enqueue', '-r', 'later', 'flow']);
  expect((await box.succeeds(['review', 'flow:r'])).stdout).toContain('flow:r  check  round 1');
  await box.succeeds(['stop', 'flow:r']);
  expect((await box.succeeds(['retry', 'flow:r'])).stdout).toMatch(/run id: r\n.*Result: Waiting/s);
  await box.succeeds(['dequeue', 'flow:later']);
  expect(await box.status('flow', 'later')).toBeUndefined();
  await box.succeeds(['human-task', 'complete', '--step', 'check', 'flow:r']);
  await box.reaches('succeeded');
});
