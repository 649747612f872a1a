import { expect, test } from 'vitest';
import { stopOnce } from './halt.ts';
import { actor, Machine } from './machine.fixture.ts';

test('a run knows that it has a child, even if its first was started just as the step was sent back', () => {
  const steps = [
    { id: 'plan', run: 'work' },
    { id: 'review', depends: 'plan', action: 'human.task', with: { prompt: '?', push_back: { rewind_to: 'plan' } } },
    { id: 'call', depends: 'plan', action: 'dag.run', with: { dag: 'child' } },
  ];
  const machine = new Machine({ type: 'graph', steps }).claim();
  machine.end(machine.operationOf('plan')).end(machine.operationOf('review'));
  const operation = machine.operationOf('call').number;
  machine.happen({ type: 'task.pushed-back', node: 'review', target: 'plan', actor, input: {} });
  machine.happen({
    type: 'child.started',
    operation,
    child: { key: 'c', name: 'child', id: 'c' },
    params: '',
    slot: 's',
  });
  expect([machine.state.hasChildren, machine.node('call').pass.children.size]).toEqual([true, 0]);
});

test("a parent's stop reaches a child that a person has stopped, but only once", () => {
  const child = new Machine({ steps: [{ run: 'work' }] }).claim().happen({ type: 'run.stopped', actor });
  const [stop] = stopOnce(child.state, 'SIGKILL');
  expect(stop).toMatchObject({ type: 'run.stopped', signal: 'SIGKILL' });
  expect(stopOnce(child.happen(stop).state)).toEqual([]);
  expect(stopOnce(child.play().happen({ type: 'run.retried' }).state)).toHaveLength(1);
});
