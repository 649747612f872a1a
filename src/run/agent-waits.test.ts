import { expect, test } from 'vitest';
import { resumeTime } from './agent-waits.ts';
import { afterMeeting, mayLaunch, withNextTurn } from './login-limit.ts';
import { actor, Machine } from './machine.fixture.ts';
import { noticesOf } from './notice.ts';

const [MINUTE, HOUR] = [60_000, 3_600_000];

/** The steps whose ids begin with `agent` count as coding agents. */
function started(document) {
  const machine = new Machine(document);
  for (const step of machine.workflow.steps)
    if (step.name.startsWith('agent')) step.body = { kind: 'action', action: 'harness.run', isCodingAgent: true };
  return machine.claim();
}

function meetLimit(machine, id, afterMs, isKnown = true) {
  const retryAt = machine.now + afterMs;
  const agent = { provider: 'claude', reason: 'usage-limit', retryAt, resetsAt: isKnown ? retryAt : undefined };
  machine.end(machine.operationOf(id), false, { unavailableAgent: agent });
  return retryAt;
}

function wakeUp(machine) {
  machine.now = resumeTime(machine.state);
  machine.claim();
}

const step = (id, more = {}) => ({ id, run: 'work', depends: [], ...more });

test('a limit with no reset time is waited out for a day, and then fails the step', () => {
  const machine = started({ steps: [step('agent')] });
  const began = machine.now;
  for (meetLimit(machine, 'agent', HOUR, false); machine.state.status === 'queued'; ) {
    wakeUp(machine);
    meetLimit(machine, 'agent', HOUR, false);
  }
  expect([machine.state.status, Math.floor((machine.now - began) / HOUR)]).toEqual(['failed', 24]);
});

test('a run with an open task beside a limit is waiting, and still resumes by itself', () => {
  const machine = started({ steps: [step('agent'), step('gate', { approval: {} })] });
  const until = meetLimit(machine, 'agent', 100 * HOUR);
  machine.play();
  expect([machine.state.status, resumeTime(machine.state)]).toEqual(['waiting', until]);
  machine.record({ type: 'task.completed', node: 'gate', actor, input: {}, published: {} });
  expect(machine.resume().state.status).toBe('queued');
  wakeUp(machine);
  expect(machine.play().state.status).toBe('succeeded');
});

test('a lost login is notified once, however many steps find it', () => {
  const machine = started({ steps: [step('agent1'), step('agent2')] });
  const notices = ['agent1', 'agent2'].flatMap((id) => {
    const from = machine.journal.length;
    machine.end(machine.operationOf(id), false, { unavailableAgent: { provider: 'codex', reason: 'not-logged-in' } });
    return noticesOf(machine.state, machine.journal.slice(from), (text) => text);
  });
  expect(notices).toMatchObject([
    { event: 'waiting', run: { error: 'codex is not logged in; log in, and then retry the run' } },
  ]);
  expect([machine.state.status, resumeTime(machine.state)]).toEqual(['waiting', undefined]);
});

test('a step that waits gives up its slot, and takes one again to go on', () => {
  const machine = started({ max_active_steps: 1, steps: [step('agent'), step('other')] });
  machine.now = meetLimit(machine, 'agent', HOUR);
  expect(machine.happen().statuses()).toEqual({ agent: 'waiting', other: 'running' });
  expect(machine.end(machine.operationOf('other')).statuses()).toEqual({ agent: 'running', other: 'succeeded' });
});

test('with no reset time, the pauses on a login double up to half an hour', () => {
  let limit = afterMeeting(undefined, undefined, 0);
  const pauses = [];
  for (let count = 0; count < 8; count++) {
    pauses.push((limit.until - limit.metAt) / MINUTE);
    // A reset in the past is as good as none.
    limit = afterMeeting(limit, 1, limit.until);
  }
  expect(pauses).toEqual([1, 1, 2, 4, 8, 16, 30, 30]);
});

test('steps on one login get turns, and new ones if they all wake late', () => {
  const first = withNextTurn(afterMeeting(undefined, HOUR, 0), 0);
  const second = withNextTurn(afterMeeting(first, HOUR, 1), 1);
  expect([first.lastTurn, second.lastTurn]).toEqual([HOUR, HOUR + 5000]);
  expect([mayLaunch(second, HOUR - 1), mayLaunch(second, HOUR)]).toEqual([false, true]);
  const late = { ...second, lastLaunch: 9 * HOUR };
  expect([mayLaunch(late, 9 * HOUR), withNextTurn(late, 9 * HOUR).lastTurn]).toEqual([false, 9 * HOUR + 5000]);
});
