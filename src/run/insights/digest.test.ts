import { expect, test } from 'vitest';
import { resumeTime } from '../agent-waits.ts';
import { actor, Machine } from '../machine.fixture.ts';
import { spendOf } from '../spend.ts';
import { digestOf } from './digest.ts';
import { pieceOfWork } from './piece-of-work.ts';

const MINUTE = 60_000;

const step = (id, more = {}) => ({ id, run: 'work', depends: [], ...more });
const review = (more = {}) => ({
  id: 'review',
  depends: 'agent',
  action: 'human.task',
  with: { prompt: 'Land?', push_back: { rewind_to: 'agent' }, ...more },
});

/** The steps whose ids begin with `agent` count as coding agents. */
function started(...steps) {
  const machine = new Machine({ steps });
  for (const each of machine.workflow.steps)
    if (each.name.startsWith('agent')) each.body = { kind: 'action', isCodingAgent: true, inputs: {} };
  return machine.claim();
}

function work(machine, minutes, { id = 'agent', source = 'claude', used = { usd: 1 }, result = {} } = {}) {
  const operation = machine.operationOf(id);
  // The machine takes a millisecond to end an operation.
  machine.now += minutes * MINUTE - 1;
  const usage = { operation: operation.number, launch: 1, source, model: `${source}-1`, spend: spendOf(used) };
  machine.record({ type: 'usage.recorded', ...usage });
  return machine.end(operation, !result.unavailableAgent, result);
}

function decide(machine, minutes, type) {
  machine.play().now += minutes * MINUTE;
  machine.record({ type, node: 'review', actor, target: 'agent', input: {}, published: {} });
  return machine.resume();
}

const digest = (machine) => digestOf(machine.workflow, machine.journal);
const piece = (machine, ...children) => pieceOfWork(digest(machine), children.map(digest));

test('a push-back makes a second round, and the time of each side adds up', () => {
  const machine = started(step('agent'), review(), step('deploy', { depends: 'review' }));
  decide(work(machine, 5), 60, 'task.pushed-back');
  expect(digest(machine)).toBeUndefined();
  decide(work(machine, 2), 30, 'task.completed');
  machine.now += 9 * MINUTE;
  expect(piece(machine.play())).toEqual({
    workflow: 'flow',
    endedAt: machine.now,
    outcome: 'accepted',
    rounds: 2,
    agent: 'claude',
    model: 'claude-1',
    usd: 2,
    isEstimate: false,
    agentMs: 7 * MINUTE,
    peopleMs: 90 * MINUTE,
  });
});

test.for([
  ['rejected', 2, (machine) => decide(machine, 1, 'task.rejected')],
  ['failed', 1, (machine) => decide(machine, 1, 'task.completed').play(() => false)],
  ['dropped', undefined, (machine) => machine.play().happen({ type: 'run.ended', status: 'aborted' })],
  [
    'dropped',
    undefined,
    (machine) => {
      machine.play().record({ type: 'round.expired', node: 'review' });
      machine.resume();
    },
  ],
])('a run can end as %s', ([outcome, rounds, end]) => {
  const machine = work(started(step('agent'), review(), step('deploy', { depends: 'review' })), 1);
  end(machine);
  expect(piece(machine)).toMatchObject({ outcome, rounds });
});

test('agents side by side share their time, one unpriced call makes the cost unknown, and success is not acceptance', () => {
  const machine = started(step('agent'), step('agent2'));
  work(work(machine, 3, { id: 'agent2', source: 'codex', used: {} }), 1);
  expect(piece(machine)).toMatchObject({
    outcome: 'unreviewed',
    agent: 'claude + codex',
    usd: undefined,
    agentMs: 4 * MINUTE,
    peopleMs: undefined,
  });
});

test('a usage limit is a wait for the agent, and a lost login one for a person', () => {
  const machine = started(step('agent'));
  const retryAt = machine.now + 100 * MINUTE;
  const limit = { provider: 'claude', reason: 'usage-limit', retryAt, resetsAt: retryAt };
  work(machine, 1, { result: { unavailableAgent: limit } });
  machine.now = resumeTime(machine.state);
  work(machine.claim(), 1, { result: { unavailableAgent: { provider: 'claude', reason: 'not-logged-in' } } });
  machine.now += 20 * MINUTE;
  machine.happen({ type: 'run.ended', status: 'aborted' });
  expect(piece(machine)).toMatchObject({ agentMs: 101 * MINUTE, peopleMs: 20 * MINUTE });
});

test('a retry that is under way leaves the last ending, and the time before it is no wait', () => {
  const machine = started(step('agent'), review(), step('lint'));
  work(machine, 1).end(machine.operationOf('review'));
  machine.end(machine.operationOf('lint'), false);
  decide(machine, 10, 'task.completed');
  const failed = digest(machine);
  machine.now += 500 * MINUTE;
  machine.record({ type: 'run.retried', rules: 2 });
  machine.claim();
  expect([failed.status, digest(machine)]).toEqual(['failed', failed]);
  expect(piece(machine.play())).toMatchObject({ outcome: 'accepted', rounds: 1, peopleMs: 10 * MINUTE + 1 });
});

test('children add their agents, reviews and time, and their cost counts once', () => {
  const [one, other] = ['claude', 'codex'].map((source) =>
    decide(work(started(step('agent'), review()), 5, { source }), 10, 'task.completed'),
  );
  const parent = started(step('call'));
  for (const child of ['one', 'other'])
    parent.record({ type: 'child.spent', node: 'call', child, total: spendOf({ usd: 1 }) });
  expect(piece(parent.play(), one, other)).toMatchObject({
    outcome: 'accepted',
    rounds: 1,
    agent: 'claude + codex',
    usd: 2,
    agentMs: 5 * MINUTE,
    peopleMs: 10 * MINUTE,
  });
});

test('a pull request that a retry finds still closed was rejected once', () => {
  const machine = work(started(step('agent')), 1);
  const { journal } = machine;
  const at = machine.now;
  const created = { type: 'workspace.created', workspace: {}, base: 'b', tree: 't', at };
  const closed = { type: 'pull-request.changed', status: 'closed', at };
  const events = [created, { type: 'pull-request.opened', number: 1, at }, closed, closed];
  expect(digestOf(machine.workflow, journal.toSpliced(-1, 0, ...events))).toMatchObject({ refusals: 1 });
});
