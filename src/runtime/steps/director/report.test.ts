import { expect, vi } from 'vitest';
import { callTool } from '../../../../test/support/model-script.ts';
import { test } from '../../../../test/support/sandbox.ts';
import { serve } from '../../../models/models.fixture.ts';
import { closeEngine, openEngine } from '../../../services/engine/open-engine.ts';
import { startRun } from '../../../services/runs/start.ts';
import { pinStored, requestOf } from '../../../services/workflows/submit.ts';
import { loadSettings } from '../../../settings/load-settings.ts';
import { StoreFailure } from '../../../values/failure.ts';

test("the run goes on when the store fails for a moment while a child's result is read", async ({ box }) => {
  const model = await serve([callTool('kid'), callTool('set_task_status', { task: 'done', status: 'completed' })]);
  const llm = { provider: 'local', model: 'small', base_url: model.url };
  const steps = [{ id: 'kid', action: 'dag.run', with: { dag: 'kid' } }];
  box.workflow(JSON.stringify({ type: 'agent', llm, steps, tasks: [{ name: 'done', description: 'It ran.' }] }));
  box.workflow('steps: [{action: noop}]', 'kid');
  const variables = new Map(Object.entries(box.env));
  const host = { settings: loadSettings({ home: box.home }, variables), variables, cwd: box.root };
  const read = vi.fn();
  const progress = ({ origin, status }) => {
    if (origin.parent && status === 'succeeded') read.mockRejectedValueOnce(new StoreFailure('cannot use the store'));
  };
  const logged = [];
  const engine = await openEngine(host, { entry: 'unused' }, { progress, log: ({ message }) => logged.push(message) });
  engine.store.run = read.mockImplementation(engine.store.run.bind(engine.store));
  try {
    const { rested } = await startRun(engine, requestOf({ loaded: pinStored(host, 'flow'), actor: { name: 'test' } }));
    await rested;
  } finally {
    await closeEngine(engine);
  }
  expect(logged).toEqual(expect.arrayContaining(['trying again: cannot use the store', 'run succeeded']));
  expect(model.requests[1].body.messages.at(-1).content).toContain('child run: kid (succeeded)');
});
