// Reads and checks what `make-store.ts` has saved.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';

export const storesIn = (dir) =>
  readdirSync(join(import.meta.dirname, dir))
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => join(dir, name));

/** Writes the store's files into the sandbox's home, and returns its SQL statements. */
export function unpackFiles(box, name, modelUrl, workflowsDir = 'home/dags') {
  const lines = readFileSync(join(import.meta.dirname, name), 'utf8')
    .replaceAll('home/dags', workflowsDir)
    .replaceAll('<root>', box.root)
    .replaceAll('<model>', modelUrl)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  for (const { file, text } of lines) if (file) box.write(join('home', file), text);
  return lines.filter(({ sql }) => sql);
}

export async function expectRunsToGoOn(box, model) {
  const run = ['--run-id', 'r'];

  const { groups } = JSON.parse((await box.succeeds(['spending', '--days', '3660', '--json'])).stdout);
  expect(groups).toMatchObject([
    { dagName: 'agent', model: 'local/small', usage: { calls: 2, inputTokens: 200, usd: null } },
  ]);

  const finished = await box.status('finished');
  expect(finished.status).toBe('succeeded');
  expect(finished.steps[1].variables).toEqual({ RESULT: 'done' });
  expect(readFileSync(finished.steps[1].stdout, 'utf8')).toBe('done\n');

  const { rounds } = (await box.status('review')).steps[1].task;
  expect(rounds.map(({ decision }) => decision?.input)).toEqual([{ note: 'shorter' }, undefined]);
  await box.succeeds(['human-task', 'complete', ...run, '--step', 'look', 'review']);

  const [child] = (await box.status('parent')).steps[0].children;
  await box.succeeds(['approval', 'approve', ...run, '--sub-run-id', child.id, '--step', 'gate', 'parent']);
  await box.succeeds(['human-task', 'complete', ...run, '--step', 'ask_user', '--input', 'answer=north', 'agent']);
  box.write('mended', '');
  await box.succeeds(['retry', ...run, 'failed']);

  for (const workflow of ['review', 'parent', 'agent', 'failed']) await box.reaches('succeeded', workflow);
  expect(box.lines('tally').sort()).toEqual(['child', 'mended', 'shipped draft shorter']);
  expect(model.results()).toEqual([expect.stringContaining('fine'), expect.stringContaining('north')]);

  const { byWorkflow } = JSON.parse((await box.succeeds(['insights', '--json'])).stdout);
  expect(byWorkflow).toMatchObject([
    { name: 'agent', outcomes: { unreviewed: 1 } },
    { name: 'parent', acceptedAtOnce: { count: 1 } },
    { name: 'review', rounds: { mean: 2 } },
  ]);
}
