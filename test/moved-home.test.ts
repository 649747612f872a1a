import { renameSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from './support/sandbox.ts';

test('a home that has been moved keeps its logs and evidence, and its waiting run goes on there', async ({ box }) => {
  await box.start(`type: chain
artifacts: {enabled: true}
steps:
  - {id: work, run: 'echo spoken; echo written > $DAG_RUN_ARTIFACTS_DIR/note.txt'}
  - {id: look, action: human.task, with: {prompt: Well?, artifacts: [note.txt]}}
  - run: cat $DAG_RUN_ARTIFACTS_DIR/note.txt`);
  await box.settles();
  renameSync(box.home, box.path('moved'));
  box.env.REPRISE_HOME = box.path('moved');
  await box.succeeds(box.decision('complete', 'look'));
  expect((await box.reaches('succeeded')).artifactsDir).toContain(box.path('moved'));
  expect((await box.succeeds(['logs', '--run-id', 'r', 'flow'])).stdout).toMatch(/spoken.*written/s);
  expect(box.exists('home')).toBe(false);
});
