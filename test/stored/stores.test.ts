import { expect } from 'vitest';
import { loadSqlite } from '../../src/store/sqlite-binding.ts';
import { settle, test } from '../agent/support.ts';
import { expectRunsToGoOn, storesIn, unpackFiles } from './stored.ts';

const Sqlite = await loadSqlite();

function unpack(box, file, modelUrl, workflowsDir = undefined) {
  const sqlite = new Sqlite(box.write('home/reprise/data/reprise.db', ''));
  sqlite.exec('pragma journal_mode = wal; pragma foreign_keys = off; pragma synchronous = off');
  for (const { sql, values = [] } of unpackFiles(box, file, modelUrl, workflowsDir)) sqlite.prepare(sql).run(values);
  sqlite.close();
}

test.for(storesIn('.'))(
  'the store in %s opens, and its runs go on',
  { timeout: 120_000 },
  async (name, { box, serve }) => {
    const model = await serve([settle()]);
    unpack(box, name, model.url);
    await expectRunsToGoOn(box, model);
  },
);

test.for([
  ['home/dags', 'one'],
  ['one', 'home/dags'],
])('a run that 0.1.0 started from %s belongs to that project', async ([own, other], { box }) => {
  unpack(box, '0.1.0.jsonl', 'http://127.0.0.1:1', own);
  const file = (dir) => box.write(`${dir}/review.yaml`, 'steps: [{run: "true"}]');
  await box.succeeds(['stop', file(other)]);
  expect((await box.status('review')).status).toBe('waiting');
  await box.succeeds(['stop', file(own)]);
  expect((await box.status('review')).status).toBe('aborted');
});
