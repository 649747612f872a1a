import { readdirSync, readFileSync, statSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';
import { expectMessage, held, retry, startHeld } from './support.ts';

test('a backup made while a run goes on is restored at another path', async ({ box }) => {
  box.workflow(
    `type: chain
artifacts: {enabled: true}
steps:
  - {id: draft, run: echo first draft, stdout: {artifact: draft.md}}
  - {id: ask, action: human.task, with: {prompt: Well?, artifacts: [draft.md]}}
  - run: cat "$DAG_RUN_ARTIFACTS_DIR/draft.md" > <root>/shipped`,
    'review',
  );
  await box.succeeds(['start', '--run-id', 'r', 'review']);
  box.write('home/reprise/data/encryption.key', 'key', 0o600);
  const engine = await startHeld(box, `type: chain\nsteps: [{run: echo once >> <root>/tally}, {run: "${held}"}]`);
  await box.succeeds(['backup', 'copy']);
  expectMessage(await box.run(['backup', 'copy']), /exists already/);
  box.write('go', '');
  expect((await engine.ended).code).toBe(0);

  box.remove('home');
  box.env.REPRISE_HOME = box.path('copy');
  expect(statSync(box.path('copy')).mode & 0o077).toBe(0);
  expect(box.read('copy/reprise/data/encryption.key')).toBe('key');
  const [draft, ask] = (await box.status('review')).steps;
  expect(readFileSync(draft.stdout, 'utf8')).toBe('first draft\n');
  const { blob } = ask.task.rounds[0].evidence.files[0];
  expect(readdirSync(box.path('copy'), { recursive: true }).filter((name) => name.endsWith(blob))).toHaveLength(1);
  await box.succeeds(['human-task', 'complete', '--run-id', 'r', '--step', 'ask', 'review']);
  await box.reaches('succeeded', 'review');
  expect(box.read('shipped')).toBe('first draft\n');

  // The copy cannot know how the step that was running ended, and does not run it again unasked.
  expect((await box.fails(retry)).stderr).toContain('interrupted');
  expect(box.lines('tally')).toEqual(['once', 'held']);
  await box.succeeds(retry);
  expect(box.lines('tally')).toEqual(['once', 'held', 'held']);
});
