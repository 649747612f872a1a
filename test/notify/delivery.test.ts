import { expect } from 'vitest';
import { mailServer } from '../../src/actions/mail/smtp.fixture.ts';
import { receiver } from '../../src/notify/receiver.fixture.ts';
import { inStore, reaches, startScheduler, untilFile } from '../scheduler/scheduler.ts';
import { eventually, test } from '../support/sandbox.ts';
import { arrived, configure, drained, eventsAt, hook, REVIEW, undelivered } from './channels.ts';

test('with no scheduler, each round sends its question, the size of its change and its link', async ({ box }) => {
  const team = await receiver();
  configure(box, { team: hook('${REPRISE_HOOK}') }, undefined, { public_url: 'https://ci.example.test/' });
  box.repository({ 'a.txt': 'one\n' });
  box.program('claude', 'echo line >> a.txt; echo new > b.txt; env > <root>/env');
  Object.assign(box.env, { REPRISE_HOOK: `${team.url}/path-t0ken`, TOKEN: 'hunter2-secret' });
  const started = await box.start(`
working_dir: <root>/repo
secrets: [{name: KEY, provider: env, key: TOKEN}]
steps:
  - {id: work, action: harness.run, with: {provider: claude, prompt: Go}}
  - id: review
    depends: work
    action: human.task
    with: {prompt: "Ship with \${KEY}?", push_back: {rewind_to: work}}`);
  expect(started.code, started.stderr).toBe(0);
  expect(eventsAt(team).map(({ task }) => task)).toMatchObject([
    {
      prompt: 'Ship with *******?',
      round: 1,
      change: '2 files, +2 −0',
      url: 'https://ci.example.test/dag-runs/flow/r/actions?step=review&round=1',
    },
  ]);
  await box.succeeds(box.decision('push-back', 'review'));
  expect((await arrived(team, 2))[1].task).toMatchObject({
    round: 2,
    iteration: 1,
    change: '2 files, +3 −0 (since round 1: 1 file, +1 −0)',
  });
  expect(box.read('env')).not.toContain('path-t0ken');
  expect([...box.storedWith('path-t0ken'), ...box.storedWith('hunter2-secret')]).toEqual([]);
});

test('a scheduler that is killed between commit and delivery loses nothing', async ({ box }) => {
  const [team, mail] = [await receiver(() => undefined), await mailServer()];
  const channels = { team: hook(team.url), mail: { type: 'email', to: 'dev@example.test' } };
  const smtp = { host: '127.0.0.1', port: mail.port, from: 'bot@example.test' };
  const rules = [{ channel: 'team' }, { channel: 'mail' }];
  box.write('home/config.yaml', JSON.stringify({ notifications: { channels, rules, smtp } }));
  box.workflow(REVIEW);

  // Killed before it has looked: the command has left the message to it.
  const frozen = await startScheduler(box);
  await inStore(box, (store) => store.outbox.hasten());
  frozen.child.kill('SIGSTOP');
  await box.succeeds(['start', '--run-id', 'r', 'flow']);
  frozen.child.kill('SIGKILL');
  expect([team.requests, mail.mails, await undelivered(box)]).toEqual([[], [], 1]);

  // Killed in the middle of sending. The endpoint that hangs does not hold up the mail.
  const sending = await startScheduler(box);
  await eventually(
    'the mail',
    async () => team.requests.length === 1 && (await undelivered(box)) === 1 && mail.mails[0],
  );
  sending.child.kill('SIGKILL');

  team.answer = () => 200;
  await startScheduler(box);
  await drained(box);
  expect(eventsAt(team)).toMatchObject([{ id: team.requests[0].body.events[0].id, task: { prompt: 'Ready?' } }]);
  expect(mail.mails.map(({ headers }) => headers.Subject)).toEqual(['flow is waiting for your review']);
});

test('a dead endpoint fails no run, and what it missed goes out with the next message', async ({ box }) => {
  const team = await receiver(() => 503);
  configure(box, { team: hook(team.url), broken: { type: 'pigeon' } }, [
    { channel: 'team', events: ['waiting'] },
    { channel: 'broken' },
    { channel: 'absent' },
  ]);
  const { code, stderr } = await box.start(REVIEW);
  expect(code).toBe(0);
  expect(stderr).toMatch(/notification to "team" was not sent: .*HTTP 503/);
  expect(stderr).toMatch(/config.yaml:\d+: notifications.channels.broken is not usable: type must be one of/);
  expect(stderr).toMatch(/config.yaml:\d+: notifications.rules\[2\] is not usable/);
  team.answer = () => 200;
  await box.succeeds(['start', '--run-id', 'next', 'flow']);
  expect(eventsAt(team).map(({ dagRunId }) => dagRunId)).toEqual(['r', 'next']);
});

test('a command does not wait for ever for an endpoint that hangs', async ({ box }) => {
  const team = await receiver(() => undefined);
  configure(box, { team: hook(team.url) });
  expect(await box.start(REVIEW)).toMatchObject({ code: 0, stderr: expect.stringContaining('will be tried again') });
  expect(await undelivered(box)).toBe(1);
});

test('a task speaks while another branch runs, and again when reminded; rules added meanwhile apply', async ({
  box,
}) => {
  const team = await receiver();
  await startScheduler(box);
  configure(box, { team: hook(team.url) });
  box.workflow(`
type: graph
steps:
  - {id: slow, run: "${untilFile('go')}"}
  - {id: review, action: human.task, with: {prompt: Ready?, remind_every: 1s}}`);
  await box.succeeds(['enqueue', '--run-id', 'r', 'flow']);
  const [first, second] = await arrived(team, 2);
  expect([first.task.reminder, second.task.reminder, first.id === second.id]).toEqual([false, true, false]);
  await reaches(box, 'running');
  await box.succeeds(['stop', '--run-id', 'r', 'flow']);
  await eventually('the abort', () => eventsAt(team).some(({ eventType }) => eventType === 'dag.run.aborted'));
});

test("only a run's last failure is told, and a child's is left to its parent", async ({ box }) => {
  const team = await receiver();
  configure(box, { team: hook(team.url) });
  await startScheduler(box);
  await box.start(`
retry_policy: {limit: 1, interval_sec: 1}
steps: [{id: call, action: dag.run, with: {dag: child}}]
---
name: child
steps: [{id: try, run: "echo x >> <root>/tries; exit 3"}]`);
  const events = await arrived(team, 1);
  expect(box.lines('tries')).toHaveLength(2);
  expect(events).toMatchObject([
    { dagName: 'flow', status: 'failed', error: expect.stringContaining('"call" failed') },
  ]);
  await drained(box);
  expect(team.requests).toHaveLength(1);
});

test("a child's gate follows its root's rules, and links to it there", async ({ box }) => {
  const [all, ops] = [await receiver(), await receiver()];
  configure(box, { all: hook(all.url), ops: hook(ops.url) }, [
    { channel: 'all' },
    { channel: 'ops', workspace: 'ops', events: ['waiting', 'rejected'] },
  ]);
  await box.start(`
labels: [workspace=ops]
steps: [{id: call, action: dag.run, with: {dag: child}}]
---
name: child
steps: [{id: deploy, run: "true", approval: {prompt: Deploy?}}]`);
  expect(all.requests).toEqual([]);
  const [{ task }] = eventsAt(ops);
  expect(task.url).toBe(`http://127.0.0.1:8080/dag-runs/flow/r/actions?step=deploy&round=1&child=${task.subDAGRunId}`);
  expect(ops.requests).toHaveLength(1);
});
