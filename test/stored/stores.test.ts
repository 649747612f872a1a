import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect } from 'vitest';
import { settle, test } from '../agent/support.ts';

const stores = readdirSync(import.meta.dirname).filter((name) => name.endsWith('.jsonl'));

function unpack(box, name, modelUrl) {
  const text = readFileSync(join(import.meta.dirname, name), 'utf8');
  const lines = text.replaceAll('<root>', box.root).replaceAll('<model>', modelUrl).trim().split('\n');
  const sqlite = new Sqlite(box.write('home/reprise/data/reprise.db', ''));
  sqlite.exec('pragma journal_mode = wal; pragma foreign_keys = off; pragma synchronous = off');
  for (const { sql, values = [], file, text } of lines.map((line) => JSON.parse(line))) {
    if (sql) sqlite.prepare(sql).run(values);
    else box.write(join('home', file), text);
  }
  sqlite.close();
}

test.for(stores)('the store in %s opens, and its runs go on', { timeout: 120_000 }, async (name, { box, serve }) => {
  const model = await serve([settle()]);
  unpack(box, name, model.url);
  const run = ['--run-id', 'r'];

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
});
