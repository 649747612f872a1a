import { expect, test } from 'vitest';
import { MAX_RESTARTS } from './interruptions.ts';
import { Machine } from './machine.fixture.ts';

const interrupted = { interrupted: true, error: 'interrupted' };
const until = { repeat_policy: { repeat: 'until', condition: 'check', limit: 2 } };

const first = (machine) => [...machine.state.operations.values()][0];
const open = (machine, more = {}) =>
  machine.happen({ type: 'workspace.ended', operation: first(machine).number, ...more });

/** A step named `agent` counts as a coding agent. */
function started(step, root = { workspace: {} }) {
  const machine = new Machine({ ...root, steps: [{ run: 'work', ...step }] });
  if (step.id === 'agent') machine.workflow.steps[0].body = { kind: 'action', action: 'x', isCodingAgent: true };
  machine.claim();
  return root.workspace ? open(machine) : machine;
}

function interrupt(machine, times = 1) {
  for (let count = 0; count < times; count++) {
    const operation = first(machine);
    machine.end(operation, false, { ...interrupted, ...(operation.kind !== 'attempt' && { verdict: 'error' }) });
  }
  return machine;
}

test('an agent and its check are each begun again, at the cost of no retry or repeat', () => {
  const machine = interrupt(started({ id: 'agent', ...until }), MAX_RESTARTS);
  machine.end(first(machine));
  expect(first(interrupt(machine, MAX_RESTARTS)).kind).toBe('check');
  expect(machine.play().state.status).toBe('succeeded');
  expect(machine.node('agent').pass).toMatchObject({ retries: 0, repeatIndex: 0 });
  expect(machine.node('agent').attempts.at(-1).check).toMatchObject({ passed: true, error: undefined });
});

test('one that is interrupted every time fails in the end', () => {
  const { state } = interrupt(started({ id: 'agent' }), MAX_RESTARTS + 1);
  expect(state).toMatchObject({ status: 'failed', error: expect.stringContaining('interrupted') });
});

test.for([
  ['a plain command', { id: 'deploy' }, undefined],
  ['an agent with no workspace', { id: 'agent' }, {}],
  ['an agent outside the workspace', { id: 'agent', working_dir: '/elsewhere' }, undefined],
])('%s is not begun again', ([, step, root]) => {
  expect(interrupt(started(step, root)).state.status).toBe('failed');
});

test('a stopped run begins nothing again', () => {
  const machine = started({ id: 'agent' }).happen({ type: 'run.stopped' });
  expect(interrupt(machine).state.status).toBe('aborted');
});

test.for([
  [MAX_RESTARTS, 'running'],
  [MAX_RESTARTS + 1, 'failed'],
])('after its set-up was interrupted %i times, a run is %s', ([times, status]) => {
  const machine = new Machine({ workspace: {}, steps: [{ run: 'work' }] }).claim();
  for (let count = 0; count < times; count++) open(machine, interrupted);
  expect([machine.state.status, first(machine)?.kind]).toEqual([
    status,
    status === 'running' ? 'workspace' : undefined,
  ]);
});
