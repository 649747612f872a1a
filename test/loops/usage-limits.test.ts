import { expect } from 'vitest';
import { settle, test } from '../agent/support.ts';
import { overStdio, RUN } from '../mcp/client.ts';
import { runs } from '../scheduler/scheduler.ts';
import { callTool } from '../support/model-script.ts';
import { eventually } from '../support/sandbox.ts';
import { serving } from '../support/server.ts';
import { shiftedClock } from '../support/shifted-clock.ts';
import { agent, init, result, says, standInClaude, untilGo } from '../usage/stand-in.ts';

const HOUR = 3_600_000;

/** A `claude` that is at its limit for five hours, until `lift` is called. */
function limitedClaude(box, answer = {}) {
  const clock = shiftedClock(box);
  const resetsAt = Math.floor((clock.now() + 5 * HOUR) / 1000);
  const event = { type: 'rate_limit_event', session_id: 's', rate_limit_info: { status: 'rejected', resetsAt } };
  const limited = `echo '${JSON.stringify(event)}'; ${result({ reply: 'Limit', is_error: true })}; exit 1`;
  standInClaude(box, 'id=talk-$n', init, `[ -e <root>/lifted ] || { ${limited}; }`, result(answer));
  const lift = () => box.write('lifted', '');
  return { clock, lift, resumesAt: new Date(resetsAt * 1000).toISOString().replace('.000', '') };
}

test('start stays with a limit through a sleep, and the agent goes on with nothing spent', async ({ box }) => {
  const { clock, lift, resumesAt } = limitedClaude(box);
  box.workflow(`timeout_sec: 600
handler_on: {wait: {run: touch <root>/asked}}
steps:
  - id: fix
    action: harness.run
    with: {provider: claude, prompt: work, fallback: [{provider: kiro}]}
    output: REPLY
    timeout_sec: 600
    repeat_policy: {repeat: until, condition: 'true', limit: 1, on_limit: fail}`);
  const started = box.spawn(['start', '--run-id', 'r', 'flow']);
  const resumeReason = `claude has reached a usage limit, which resets at ${resumesAt}`;
  const waiting = { resumesAt, resumeReason };
  expect(await box.reaches('queued')).toMatchObject({ ...waiting, steps: [{ status: 'waiting', ...waiting }] });
  expect((await box.succeeds(['status', 'flow'])).stdout).toContain(`It goes on by itself at ${resumesAt}`);

  lift();
  clock.advance(6 * HOUR);
  const { code, stderr } = await started.ended;
  expect(code, stderr).toBe(0);
  expect(stderr).toContain(`waiting until ${resumesAt}`);
  const [fix] = (await box.status()).steps;
  expect(fix).toMatchObject({ status: 'succeeded', retries: 0, repeatIndex: 0, variables: { REPLY: 'done' } });
  expect(fix.attempts.map(({ outcome }) => outcome)).toEqual(['waiting', 'succeeded']);
  expect(box.lines('calls')).toEqual([expect.any(String), expect.stringContaining('--resume talk-1')]);
  expect(box.exists('asked')).toBe(false);
  await box.settles();
});

test('resting runs share a background process, and each wakes with its own environment', async ({ box }) => {
  const { clock, lift } = limitedClaude(box);
  box.workflow(`type: chain
secrets: [{name: TOKEN, provider: env, key: TOKEN}]
steps: [{id: fix, ${agent()}}, {run: 'echo $DAG_RUN_ID $TOKEN >> <root>/said'}]`);
  const background = () => box.processes().filter(({ command }) => command.includes('carry-on'));
  for (const [id, TOKEN, wakers] of [
    ['a', 'first-token', 1],
    ['b', 'first-token', 1],
    ['c', 'second-token', 2],
  ]) {
    const started = box.spawn(['start', '--run-id', id, 'flow'], { env: { TOKEN, OLDPWD: `/${id}` } });
    await eventually('the wait', () => started.output.stderr.includes('waiting until'));
    started.child.kill('SIGKILL');
    await eventually(`${wakers} background processes`, () => background().length === wakers);
  }
  lift();
  for (const id of ['a', 'b', 'c']) {
    clock.advance(6 * HOUR);
    await box.reaches('succeeded', 'flow', id);
  }
  expect(box.lines('said').sort()).toEqual(['a first-token', 'b first-token', 'c second-token']);
  await box.settles();
});

test('agents in loops, children and agent DAGs wait without launching, and are woken with no scheduler', async ({
  box,
  agent: agentDag,
}) => {
  const { clock, lift } = limitedClaude(box);
  box.workflow(`steps: [{id: fix, ${agent()}}]`, 'inner');
  box.workflow(`steps: [{id: each, foreach: {items: [a, b], max_concurrent: 1, steps: [{id: fix, ${agent()}}]}}]`);
  box.workflow('steps: [{id: all, action: dag.run, with: {dag: inner}, parallel: [a, b], timeout_sec: 600}]', 'fan');
  const steps = [{ id: 'fix', action: 'harness.run', with: { provider: 'claude', prompt: 'work' } }];
  await agentDag([callTool('fix'), settle()], { steps, saveAs: 'directed' });
  const names = ['flow', 'fan', 'directed'];
  for (const name of names) {
    const { child, output } = box.spawn(['start', '--run-id', 'r', name]);
    await eventually(`${name} to wait`, () => output.stderr.includes('waiting until'));
    child.kill('SIGKILL');
  }
  expect(box.lines('calls')).toHaveLength(1);
  const turns = await Promise.all(names.map(async (name) => (await box.status(name)).resumesAt));
  expect(new Set(turns).size).toBe(3);

  lift();
  clock.advance(6 * HOUR);
  const haveSucceeded = async () => {
    clock.advance(5000);
    return (await runs(box)).every(({ status }) => status === 'succeeded');
  };
  await eventually('the runs to succeed', haveSucceeded, 90);
  // Agents that start together may share a line.
  expect(box.read('calls').match(/stream-json/g)).toHaveLength(6);
  await box.settles();
});

test('the API and MCP say until when, and a retry tries at once, in a child run too', async ({ box }) => {
  const { lift, resumesAt } = limitedClaude(box);
  box.workflow(`steps: [{id: fix, ${agent()}}]`, 'inner');
  const { api } = await serving(box, 'steps: [{id: call, action: dag.run, with: {dag: inner}}]');
  const waiting = { resumesAt, resumeReason: expect.stringContaining('usage limit') };
  expect(await api.run('queued')).toMatchObject({ ...waiting, nodes: [waiting] });
  const mcp = await overStdio(box);
  expect(await mcp.read({ target: 'run', ...RUN })).toMatchObject({ ...waiting, steps: [waiting] });

  lift();
  expect(await api.post('/dag-runs/flow/r/retry-plan')).toMatchObject({ status: 'succeeded' });
  await api.post('/dag-runs/flow/r/retry');
  await api.until('succeeded');
  expect(box.lines('calls')).toHaveLength(2);
});

test('a retry reaches a step that waits while another still runs', async ({ box }) => {
  const { lift } = limitedClaude(box);
  box.workflow(`type: graph\nsteps: [{id: fix, ${agent()}}, {id: busy, run: '${untilGo}'}]`);
  const { output, ended } = box.spawn(['start', '--run-id', 'r', 'flow']);
  await eventually('the wait', () => output.stderr.includes('step "fix" waits'));
  lift();
  await box.succeeds(['retry', '--run-id', 'r', 'flow']);
  await eventually('the agent', () => box.lines('calls').length === 2);
  box.write('go', '');
  expect((await ended).code).toBe(0);
});

test('a critic waits too, and its step goes on with the checks and no new attempt', async ({ box }) => {
  const { lift, resumesAt } = limitedClaude(box, { structured_output: { accepted: true, findings: [] } });
  box.repository({ 'app.txt': 'old\n' });
  box.program('amp', 'echo new >> app.txt');
  box.workflow(`workspace: {repo: <root>/repo}
sandbox: false
steps:
  - id: write
    action: harness.run
    with: {provider: amp, prompt: work}
    checks: [grep new app.txt, {critic: {provider: claude, prompt: Judge.}}]
    max_attempts: 1`);
  const started = box.spawn(['start', '--run-id', 'r', 'flow']);
  expect(await box.reaches('queued')).toMatchObject({ resumesAt });
  expect(box.sh('git -C repo show reprise/flow/r:app.txt')).toBe('old\nnew');

  lift();
  await box.succeeds(['retry', '--run-id', 'r', 'flow']);
  expect((await started.ended).code).toBe(0);
  expect((await box.status()).steps[0].attempts).toMatchObject([{ outcome: 'succeeded', check: { passed: true } }]);
  expect(box.lines('calls')).toEqual([expect.any(String), expect.not.stringContaining('--resume')]);
});

test('refusals use up no budget, and an agent that starts afresh after them gets its message again', async ({
  box,
}) => {
  const events = [
    '{"type":"thread.started","thread_id":"t"}',
    '{"type":"turn.failed","error":{"message":"Quota exceeded"}}',
  ];
  const refusal = `${events.map((event) => `echo '${event}'`).join('; ')}; exit 1`;
  box.program('codex', `case "$*" in *resume*) exit 1;; esac; { echo "$*"; cat; } > <root>/prompt; ${refusal}`);
  box.workflow(
    'budget: {tokens: 1000}\nsteps: [{id: fix, action: harness.run, with: {provider: codex, prompt: work}}]',
  );
  for (const [index, command] of ['start', 'retry', 'retry', 'retry'].entries()) {
    const { child, output } = box.spawn([command, '--run-id', 'r', 'flow']);
    await eventually(`wait ${index + 1}`, () => output.stderr.includes('waiting until'));
    child.kill('SIGKILL');
    if (index === 0) await box.succeeds(['tell', 'flow:r', 'Use tabs.']);
  }
  expect(box.read('prompt')).toContain('Use tabs.');
});

test('an interrupt stops a run that waits for a limit, and its handlers run', async ({ box }) => {
  limitedClaude(box);
  box.workflow(`handler_on: {abort: {run: touch <root>/aborted}}\nsteps: [{id: fix, ${agent()}}]`);
  const { child, output, ended } = box.spawn(['start', '--run-id', 'r', 'flow']);
  await eventually('the wait', () => output.stderr.includes('waiting until'));
  child.kill('SIGINT');
  expect((await ended).code).toBe(1);
  expect([(await box.status()).status, box.exists('aborted')]).toEqual(['aborted', true]);
  await box.settles();
});

test('a command that goes quiet is ended and retried, and one that keeps printing is not', async ({ box }) => {
  const { code, stderr } = await box.start(`steps:
  - {id: chatty, run: 'for i in 1 2 3 4 5 6 7 8 9 10; do echo $i >&2; sleep 0.3; done', idle_timeout_sec: 2}
  - id: quiet
    run: 'test -e <root>/hung || { touch <root>/hung; sleep 600; }'
    idle_timeout_sec: 1
    retry_policy: {limit: 1, interval_sec: 0}`);
  expect(code, stderr).toBe(0);
  expect((await box.status()).steps[1].attempts).toMatchObject([
    { exitCode: 124, error: expect.stringContaining('it printed nothing for 1s') },
    { outcome: 'succeeded' },
  ]);
});

test('a running agent shows the time of its last activity', async ({ box }) => {
  standInClaude(box, init, 'sleep 1.1', says('Thinking.'), untilGo, result());
  const { api } = await serving(box, `steps: [{id: fix, ${agent()}}]`);
  const [{ lastActivityAt }] = (await api.run(({ nodes: [fix] }) => fix.lastActivityAt > fix.startedAt)).nodes;
  expect((await box.status()).steps[0].lastActivityAt).toBe(lastActivityAt);
  expect((await box.succeeds(['status', 'flow'])).stdout).toMatch(/last activity: .* ago/);
  box.write('go', '');
  expect((await api.until('succeeded')).nodes[0].lastActivityAt).toBeUndefined();
});
