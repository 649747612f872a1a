import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { enqueueRun } from '../runtime/create/enqueue.ts';
import { pinDefinition } from '../runtime/definition/pin.ts';
import { pruneHistory } from '../runtime/retention/prune.ts';
import { DAY } from '../workflow/schedule/wall-clock.ts';
import { claimed, ended, test } from './home.fixture.ts';

async function run(home, id, ...facts) {
  vi.advanceTimersByTime(1000);
  const loaded = pinDefinition(join(home.dir, 'dags/flow.yaml'), home.engine.host);
  return home.append(await enqueueRun(home.engine, { loaded, id, trigger: 'manual' }), ...facts);
}

const ids = async (home) => (await home.runs('flow')).map(({ id }) => id);

test('a count keeps the newest finished runs, and every run that is not finished for good', async ({ home }) => {
  home.workflow('flow', { hist_retention_runs: 2, retry_policy: { limit: 1 } });
  await home.addScheduler();
  await run(home, 'queued');
  await run(home, 'running', claimed);
  await run(home, 'waiting', claimed, ended('waiting'));
  await run(home, 'to-retry', claimed, ended('failed'));
  const oldest = await run(home, 'aborted', claimed, ended('aborted'));
  expect(existsSync(oldest.origin.places.logDir)).toBe(true);
  for (let index = 0; index < 110; index += 1) await run(home, `r${index}`, claimed, ended('succeeded'));
  await pruneHistory(home.engine, await run(home, 'last', claimed, ended('succeeded')));
  expect(await ids(home)).toEqual(['queued', 'running', 'waiting', 'to-retry', 'r109', 'last']);
  expect(existsSync(oldest.origin.places.logDir)).toBe(false);
});

test('days count from the end of a run, so a month-old review is kept', async ({ home }) => {
  home.workflow('flow', {});
  await home.addScheduler();
  await run(home, 'old', claimed, ended('succeeded'));
  const newer = Array.from({ length: 9 }, (_, index) => `r${index}`);
  for (const id of newer) await run(home, id, claimed, ended('succeeded'));
  await run(home, 'waiting', claimed, ended('waiting'));
  const reviewed = await run(home, 'reviewed-late', claimed, ended('waiting'));
  vi.advanceTimersByTime(31 * DAY);
  await pruneHistory(home.engine, await home.append(reviewed.origin, claimed, ended('succeeded')));
  expect(await ids(home)).toEqual([...newer, 'waiting', 'reviewed-late']);
});

test('a clock that is years ahead leaves the newest ten', async ({ home }) => {
  home.workflow('flow', {});
  await home.addScheduler();
  const earlier = Array.from({ length: 12 }, (_, index) => `r${index}`);
  for (const id of earlier) await run(home, id, claimed, ended('succeeded'));
  vi.advanceTimersByTime(4000 * DAY);
  await pruneHistory(home.engine, await run(home, 'last', claimed, ended('succeeded')));
  expect(await ids(home)).toEqual([...earlier.slice(3), 'last']);
});

test('a run from before an edit does not prune by the old rule', async ({ home }) => {
  home.workflow('flow', { hist_retention_runs: 1 });
  await home.addScheduler();
  const early = await run(home, 'early', claimed, ended('waiting'));
  home.workflow('flow', { hist_retention_runs: 10 });
  await run(home, 'late', claimed, ended('succeeded'));
  await pruneHistory(home.engine, await home.append(early.origin, claimed, ended('succeeded')));
  expect(await ids(home)).toEqual(['early', 'late']);
});
