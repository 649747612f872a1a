import { expect, test } from 'vitest';
import { Machine } from './machine.fixture.ts';

const document = {
  type: 'agent',
  llm: { provider: 'local', model: 'small' },
  tasks: [{ name: 'healthy', description: 'It answers.' }],
  steps: [
    { id: 'probe', run: 'work' },
    { id: 'spare', run: 'work' },
  ],
};

function choose(machine, node) {
  machine.record({ type: 'agent.replied', reply: { text: '', calls: [{ id: 'c', name: node, arguments: '' }] } });
  machine.record({ type: 'agent.acted', node });
  machine.happen({ type: 'step.chosen', operation: machine.operationOf('__agent__').number, node, choice: {} });
}

test('a decision that arrives after a stop is dropped, and a retry does not act on it', () => {
  const machine = new Machine(document).claim().happen({ type: 'run.stopped' });
  choose(machine, 'probe');
  machine.play(() => false);
  expect(machine.state).toMatchObject({ status: 'aborted', agent: { turns: 0, messages: [] } });
  machine.record({ type: 'run.retried' });
  expect(machine.claim().statuses()).toMatchObject({ __agent__: 'running', probe: 'not_started' });
});

test('a retry leaves a failed action to the model, and offers the unused steps again', () => {
  const machine = new Machine(document).claim();
  choose(machine, 'probe');
  machine.end(machine.operationOf('probe'), false).play(() => false);
  expect(machine.statuses()).toMatchObject({ __agent__: 'failed', probe: 'failed', spare: 'skipped' });
  machine.record({ type: 'run.retried' });
  expect(machine.claim().statuses()).toMatchObject({ __agent__: 'running', probe: 'failed', spare: 'not_started' });
});
