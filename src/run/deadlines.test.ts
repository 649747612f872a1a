import { describe, expect, test } from 'vitest';
import { dueAt, passedDeadlines } from './deadlines.ts';
import { checkOpen } from './decisions.ts';
import { actor, load, Machine } from './machine.fixture.ts';
import { dueAutoRetry, willRetryAutomatically } from './retry.ts';

const HOUR = 3_600_000;
const task = (inputs, more = {}) => ({ id: 'review', action: 'human.task', with: { prompt: '?', ...inputs }, ...more });
const merge = { id: 'merge', depends: 'review', run: 'work' };

/** What a scheduler does at this time. */
function visit(machine, now) {
  machine.now = now;
  const facts = [...passedDeadlines(machine.state, now), ...dueAutoRetry(machine.state, now, 24 * HOUR)];
  for (const fact of facts) machine.record(fact);
  if (machine.state.status === 'queued') machine.claim();
  else machine.resume();
  return facts.map(({ type }) => type);
}

describe('a human task', () => {
  test('reminds on the beat, once after a long silence, and not at its expiry', () => {
    const machine = new Machine({ steps: [task({ remind_every: '4h', expires_after: '1d' })] }).claim().play();
    const opened = machine.now;
    expect(dueAt(machine.state)).toBe(opened + 4 * HOUR);
    expect(visit(machine, opened + 4 * HOUR - 1)).toEqual([]);
    expect(visit(machine, opened + 17 * HOUR)).toEqual(['round.reminded']);
    expect([machine.state.status, dueAt(machine.state)]).toEqual(['waiting', opened + 20 * HOUR]);
    expect(visit(machine, opened + 24 * HOUR)).toEqual(['round.expired']);
    expect([machine.state.status, dueAt(machine.state)]).toEqual(['failed', undefined]);
    expect(() => checkOpen(machine.state, machine.node('review'), {})).toThrow('it expired at');
  });

  test.each([[{ failure: true }], [{ failure: true, mark_success: true }], [{ skipped: true, exit_code: [0, 1] }]])(
    'that expires lets nothing through under continue_on %j',
    (continueOn) => {
      const steps = [task({ expires_after: '1h' }, { continue_on: continueOn }), merge];
      const machine = new Machine({ steps, handler_on: { failure: { run: 'work' } } }).claim().play();
      visit(machine, machine.now + HOUR);
      expect(machine.play().statuses()).toEqual({ review: 'failed', merge: 'aborted', onFailure: 'succeeded' });
      expect(machine.state.status).toBe('failed');
    },
  );

  test("has its deadlines met by the run's owner while another branch runs", () => {
    const steps = [task({ remind_every: '2h', expires_after: '5h' }), { id: 'slow', run: 'work' }];
    const machine = new Machine({ steps }).claim();
    machine.end(machine.operationOf('review'));
    const opened = machine.now;
    expect(dueAt(machine.state)).toBeUndefined();
    while (machine.sleep());
    expect(machine.journal.filter(({ at }) => at > opened).map(({ type, at }) => [type, (at - opened) / HOUR])).toEqual(
      [
        ['round.reminded', 2],
        ['round.reminded', 4],
        ['round.expired', 5],
      ],
    );
  });

  test('has the whole time again in its next round', () => {
    const review = task({ expires_after: '2h', push_back: { rewind_to: 'draft' } }, { depends: 'draft' });
    const machine = new Machine({ steps: [{ id: 'draft', run: 'work' }, review] }).claim().play();
    machine.now += HOUR;
    machine.record({ type: 'task.pushed-back', node: 'review', actor, target: 'draft', input: {} });
    expect(dueAt(machine.state)).toBeUndefined();
    expect(dueAt(machine.resume().play().state)).toBe(machine.now + 2 * HOUR);
  });

  test.each(['soon', '0s', '-1h', '10ms', '99999999d', '${WAIT}', 30])('refuses the duration %j', (duration) => {
    expect(() => load({ steps: [task({ expires_after: duration })] })).toThrow('expires_after');
  });
});

describe('a root retry_policy', () => {
  const failing = (policy) => {
    const handlers = { failure: { run: 'work' }, exit: { run: 'work' } };
    return new Machine({ retry_policy: policy, steps: [{ id: 'a', run: 'work' }], handler_on: handlers });
  };
  const fail = (machine) => machine.play(({ node }) => node.id !== 'a');

  test('backs off to its cap, and withholds the failure handler until it is spent', () => {
    const machine = fail(failing({ limit: 3, interval_sec: 10, backoff: 3, max_interval_sec: 60 }).claim());
    for (const seconds of [10, 30, 60]) {
      expect(machine.statuses()).toEqual({ a: 'failed', onExit: 'succeeded' });
      expect(dueAt(machine.state)).toBe(machine.now + seconds * 1000);
      visit(machine, dueAt(machine.state));
      fail(machine);
    }
    expect(machine.statuses()).toEqual({ a: 'failed', onFailure: 'succeeded', onExit: 'succeeded' });
    expect([machine.state.autoRetryCount, willRetryAutomatically(machine.state)]).toEqual([3, false]);
  });

  test('is not spent by a manual retry', () => {
    const machine = fail(failing({ limit: 1 }).claim());
    fail(machine.happen({ type: 'run.retried', actor }).claim());
    expect([machine.state.autoRetryCount, dueAt(machine.state)]).toEqual([0, machine.now + 60_000]);
  });

  test('does not revive an old failure', () => {
    const machine = fail(failing({ limit: 1 }).claim());
    expect(visit(machine, machine.now + 25 * HOUR)).toEqual(['run.retry-lapsed']);
    expect([machine.state.status, dueAt(machine.state)]).toEqual(['failed', undefined]);
  });
});
