import { expect } from 'vitest';
import { callTool } from '../support/model-script.ts';
import { ask, settle, start, statusesOf, test } from './support.ts';

const steps = [
  { id: 'write', action: 'harness.run', with: { provider: 'coder', prompt: 'Work.' }, approval: {} },
  { id: 'ship', run: 'cat app.txt >> ../shipped' },
];
const root = { steps, working_dir: '<root>/repo', harnesses: { coder: { binary: 'coder' } } };
const gate = (verb, round) => ['approval', verb, '--run-id', 'r', '--step', 'write', '--expected-round', round, 'flow'];

/** The file is edited after the approval, while the model's question waits. */
async function editAfterApproval({ box, agent }, ending) {
  box.repository({ 'app.txt': 'one\n' });
  box.program('coder', 'echo reviewed > app.txt');
  const model = await agent([callTool('write'), ask('Now?'), callTool('ship'), ending], root);
  await box.succeeds(start);
  await box.succeeds(gate('approve', '1'));
  await box.reaches('waiting');
  box.write('repo/app.txt', 'by hand\n');
  await box.succeeds(box.decision('complete', 'ask_user', '--input', 'answer=yes'));
  expect(statusesOf(await box.reaches('waiting'))).toMatchObject({ write: 'waiting', ship: 'waiting' });
  expect(box.exists('shipped')).toBe(false);
  return model;
}

test('a step that the model chose waits until an outdated approval is given again', async ({ box, agent }) => {
  await editAfterApproval({ box, agent }, settle());
  await box.succeeds(gate('approve', '2'));
  await box.reaches('succeeded');
  expect(box.lines('shipped')).toEqual(['by hand']);
});

test('it never runs if the work is sent back instead, and the model hears why', async ({ box, agent }) => {
  const model = await editAfterApproval({ box, agent }, settle('skipped'));
  await box.succeeds(gate('push-back', '2'));
  await box.reaches('waiting');
  await box.succeeds(gate('approve', '3'));
  await box.reaches('succeeded');
  expect(model.results().at(-1)).toContain('"write" was not approved again');
  expect(box.exists('shipped')).toBe(false);
});
