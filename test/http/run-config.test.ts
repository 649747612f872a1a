import { expect } from 'vitest';
import { overStdio } from '../mcp/client.ts';
import { test } from '../support/sandbox.ts';
import { serving } from '../support/server.ts';

const FIXED = `run_config: {disable_param_edit: true, disable_run_id_edit: true}
params: [{name: to, default: staging}]
steps: [{run: 'echo "$to" >> <root>/tally'}]`;

test('the API and MCP refuse the params and the id that run_config fixes', async ({ box }) => {
  const { api } = await serving(box, FIXED);
  for (const verb of ['start', 'enqueue']) {
    for (const [body, key] of [
      [{ params: 'to=production' }, 'disable_param_edit'],
      [{ params: 'production' }, 'disable_param_edit'],
      [{ dagRunId: 'mine' }, 'disable_run_id_edit'],
    ]) {
      const answer = await api.send('POST', `/dags/flow/${verb}`, body);
      expect([answer.status, answer.body.message]).toEqual([400, expect.stringContaining(key)]);
    }
  }
  const { call } = await overStdio(box);
  const refused = await call('execute', { action: 'start', name: 'flow', params: { to: 'production' } });
  expect([refused.isError, refused.content[0].text]).toEqual([true, expect.stringContaining('disable_param_edit')]);

  const { body } = await api.send('POST', '/dags/flow/start', { params: 'to=staging' }, { 'Idempotency-Key': 'k' });
  const run = `/dag-runs/flow/${body.dagRunId}`;
  await api.until('succeeded', run);
  expect((await api.send('POST', `${run}/reschedule`, { dagRunId: 'mine' })).status).toBe(400);
  expect(box.lines('tally')).toEqual(['staging']);
});
