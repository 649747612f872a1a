import { expect } from 'vitest';
import { setSuspended } from '../services/schedules/suspension.ts';
import { deleteWorkflow, renameWorkflow } from '../services/workflows/edit.ts';
import { test } from './home.fixture.ts';

const at = (time) => Date.parse(`2030-01-01T${time}Z`);

test('a renamed schedule keeps its slots, and runs none twice', async ({ home }) => {
  home.workflow('old', { schedule: '0 * * * *', catchup_window: '6h' });
  await home.addScheduler();
  await home.look(at('10:00:00'));
  await renameWorkflow(home.engine, 'old', 'new');
  await home.addScheduler();
  await home.look(at('10:00:20'));
  expect(await home.runs('new')).toEqual([]);

  await home.look(at('11:00:01'));
  expect(await home.slots('new')).toEqual(['01-01T10:00 started', '01-01T11:00 started']);
  expect(await home.slots('old')).toEqual([]);
  expect([(await home.runs('old')).length, (await home.runs('new')).length]).toEqual([1, 1]);
});

test('a workflow that takes the name of a deleted one gets neither its suspension nor its slots', async ({ home }) => {
  home.workflow('flow', { schedule: '0 * * * *' });
  await home.addScheduler();
  await setSuspended(home.engine, { fileName: 'flow', name: 'flow' }, true);
  await home.look(at('10:00:00'));
  expect(await home.slots('flow')).toEqual(['01-01T10:00 the workflow was suspended']);

  await deleteWorkflow(home.engine, 'flow');
  home.workflow('flow', { schedule: '0 * * * *' });
  await home.look(at('11:00:01'));
  expect(await home.slots('flow')).toEqual(['01-01T11:00 started']);
});
