import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';
import { serving } from '../support/server.ts';

const BYTES = 20 * 2 ** 20;

test('a very long line is searched to its end, and shown only in parts', async ({ box }) => {
  const { api } = await serving(
    box,
    `steps:
  - id: talk
    run: head -c ${BYTES} /dev/zero | tr '\\0' x; echo needle; false
    continue_on: {output: ['re:needle$'], mark_success: true}`,
  );
  await api.run('succeeded');
  for (const window of ['head=1', 'tail=1']) {
    const { content, hasMore } = await api.get(`/dag-runs/flow/r/steps/talk/log?${window}`);
    expect([content.length < BYTES / 2, hasMore]).toEqual([true, true]);
  }
  const { stdout: status } = await box.succeeds(['status', 'flow']);
  expect([status.includes('needle'), status.length < 2 ** 20]).toEqual([true, true]);
  const lines = (await box.succeeds(['logs', 'flow'])).stdout.split('\n');
  expect(Math.max(...lines.map(({ length }) => length))).toBeLessThan(2 ** 20);
  expect(lines.map((line) => line.replace('talk | ', '')).join('').length).toBe(BYTES + 'needle'.length);
});
