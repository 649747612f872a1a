import { expect, test } from 'vitest';
import { childOf, isAtRest, newsForParent } from './children.ts';
import { actor, Machine } from './machine.fixture.ts';
import { wakeTime } from './next.ts';
import { placementOf } from './placement.ts';
import { parking } from './waits.ts';

const call = { id: 'call', action: 'dag.run', with: { dag: 'child' } };
const fanOut = { ...call, parallel: { items: ['a', 'b', 'c'], max_concurrent: 2 } };
const review = {
  id: 'review',
  depends: 'plan',
  action: 'human.task',
  with: { prompt: '?', push_back: { rewind_to: 'plan' } },
};
const pushBack = { type: 'task.pushed-back', node: 'review', target: 'plan', actor, input: {} };

function start(machine, id, operation = machine.operationOf('call').number) {
  return machine.happen({
    type: 'child.started',
    operation,
    child: { key: id, name: 'child', id },
    params: '',
    slot: id,
  });
}

/** The open operations on children, such as `drive a`. */
function onChildren({ state }) {
  return [...state.operations.values()].flatMap(({ kind, child }) => (child ? `${kind} ${child.id}` : []));
}

function finish(machine, id, result) {
  const { number, kind } = [...machine.state.operations.values()].findLast(({ child }) => child?.id === id);
  return machine.happen({ type: `${kind}.ended`, operation: number, ...result });
}

/** A run whose step `call` waits for a person in each of these children. */
function waitingOn(ids, steps) {
  const machine = new Machine({ type: 'graph', steps }).claim();
  for (const id of ['plan', 'review']) if (machine.operationOf(id)) machine.end(machine.operationOf(id));
  for (const id of ids) finish(start(machine, id), id, { status: 'waiting' });
  return machine.end(machine.operationOf('call'), true, { outcome: 'waiting' });
}

test('a child on a worker is driven again when it has news, and not before', () => {
  const machine = start(new Machine({ steps: [call] }).claim(), 'a');
  expect(onChildren(machine)).toEqual(['drive a']);
  finish(machine, 'a', { status: 'running' });
  expect([onChildren(machine), isAtRest(childOf(machine.state, 'a'))]).toEqual([[], false]);
  finish(machine.happen({ type: 'child.changed', child: 'a' }), 'a', { status: 'succeeded' });
  expect(isAtRest(childOf(machine.state, 'a'))).toBe(true);
});

test('news that comes during a drive is not lost', () => {
  const machine = start(new Machine({ steps: [call] }).claim(), 'a').happen({ type: 'child.changed', child: 'a' });
  expect(onChildren(finish(machine, 'a', { status: 'running' }))).toEqual(['drive a']);
});

test('only the children in which a person has decided are driven, max_concurrent at a time', () => {
  const machine = waitingOn(['a', 'b', 'c', 'd'], [fanOut]);
  expect([machine.state.status, machine.state.children.open.size]).toEqual(['waiting', 0]);
  for (const via of 'bcd') machine.record({ type: 'child.decided', node: 'call', via });
  expect(onChildren(machine.resume())).toEqual(['drive b', 'drive c']);
  expect(onChildren(finish(machine, 'b', { status: 'succeeded' }))).toEqual(['drive c', 'drive d']);
});

test('a child that a push-back leaves behind has ended before anything starts again', () => {
  const machine = waitingOn(['a'], [{ id: 'plan', run: 'work' }, review, { ...call, depends: 'plan' }]);
  machine.record(pushBack);
  expect(onChildren(machine.resume())).toEqual(['stop a']);
  expect(onChildren(finish(machine, 'a'))).toEqual(['drive a']);
  expect([machine.node('plan').status, wakeTime(machine.state)]).toEqual(['not_started', Number.POSITIVE_INFINITY]);
  expect(finish(machine, 'a', { status: 'aborted' }).node('plan').status).toBe('running');
});

test('the waiting children of a stopped run clean up one at a time', () => {
  const machine = waitingOn(['a', 'b'], [fanOut]);
  machine.record({ type: 'run.stopped', actor });
  expect(onChildren(finish(finish(machine.claim(), 'a'), 'b'))).toEqual(['drive a']);
  expect(onChildren(finish(machine, 'a', { status: 'aborted' }))).toEqual(['drive b']);
});

test('a parent goes only to workers that can run the parked children in its process', () => {
  const machine = start(new Machine({ steps: [call] }).claim(), 'a');
  expect(placementOf(finish(machine, 'a', { status: 'running', selector: { gpu: 'yes' } }).state)).toEqual({
    selector: { gpu: 'yes' },
  });
});

test('a child that was started just as its step was sent back is stopped', () => {
  const machine = new Machine({
    type: 'graph',
    steps: [{ id: 'plan', run: 'work' }, review, { ...call, depends: 'plan' }],
  });
  machine.claim().end(machine.operationOf('plan')).end(machine.operationOf('review'));
  const operation = machine.operationOf('call').number;
  expect(onChildren(start(machine.happen(pushBack), 'a', operation))).toEqual(['stop a']);
});

test("a stop reaches a child once, and only a repeated stop cuts the child's handlers short", () => {
  const machine = start(new Machine({ steps: [call] }).claim(), 'a').happen({ type: 'run.stopped', actor });
  expect(onChildren(machine)).toEqual(['drive a', 'stop a']);
  expect(onChildren(finish(machine, 'a').happen({ type: 'run.stopped', actor }))).toEqual(['drive a']);
  machine.now += 60_000;
  expect(onChildren(machine.happen({ type: 'run.stopped', actor }))).toEqual(['drive a', 'stop a']);
});

test('a run is parked until the first of its waits and timeouts, unless that is near', () => {
  const machine = new Machine({ type: 'graph', steps: [{ ...call, timeout_sec: 60 }] }).claim();
  finish(start(machine, 'a'), 'a', { status: 'running' });
  const { state, now } = machine;
  expect(parking(state, wakeTime(state), now)).toEqual({ type: 'run.parked', until: now + 60_000 });
  expect(parking(state, now + 10_000, now)).toEqual({ type: 'run.parked', until: now + 10_000 });
  expect(parking(state, wakeTime(state), now + 59_000)).toBeUndefined();
});

test('a wait for a time is ended by the machine, and outlasts parking', () => {
  const machine = new Machine({ steps: [{ id: 'nap', run: 'work' }] }).claim();
  expect(parking(machine.state, wakeTime(machine.state), machine.now)).toBeUndefined();
  const until = machine.now + 3_600_000;
  machine.happen({ type: 'wait.started', operation: machine.operationOf('nap').number, until });
  machine.record(parking(machine.state, wakeTime(machine.state), machine.now));
  expect(machine.state.parked.until).toBe(until);
  machine.claim().sleep();
  expect([machine.now, machine.operationOf('nap')]).toMatchObject([
    until,
    { wait: { isOver: true }, keepers: ['keeper'] },
  ]);
});

test('a child tells its parent when it rests on a worker, or is woken while parked', () => {
  const child = new Machine({ steps: [{ run: 'work' }] }).claim();
  child.state.origin.parent = { node: 'call' };
  const newsOf = (fact) => {
    child.record(fact);
    return newsForParent(child.state, [fact])?.type;
  };
  expect(newsOf({ type: 'run.parked' })).toBeUndefined();
  expect(newsOf({ type: 'child.changed', child: 'below' })).toBe('child.changed');
  expect(newsOf({ type: 'run.handed-over' })).toBeUndefined();
  expect(newsOf({ type: 'run.ended', status: 'waiting' })).toBe('child.changed');
});
