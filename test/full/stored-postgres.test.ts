import { afterAll, expect } from 'vitest';
import { settle, test } from '../agent/support.ts';
import { expectRunsToGoOn, storesIn, unpackFiles } from '../stored/stored.ts';
import { Postgres } from '../support/postgres.ts';

const postgres = await Postgres.create();
afterAll(() => postgres.remove());

async function unpack(box, file, modelUrl, workflowsDir = undefined) {
  const url = await postgres.newDatabase();
  box.env.REPRISE_DATABASE_URL = url;
  for (const { sql } of unpackFiles(box, file, modelUrl, workflowsDir)) await postgres.query(sql, url);
}

test.for(storesIn('postgres'))('the store in %s opens, and its runs go on', async (name, { box, serve }) => {
  const model = await serve([settle()]);
  await unpack(box, name, model.url);
  await expectRunsToGoOn(box, model);
});

test('a run that 0.1.0 started from outside the home belongs to that project', async ({ box }) => {
  await unpack(box, 'postgres/0.1.0.jsonl', 'http://127.0.0.1:1', 'one');
  const file = (dir) => box.write(`${dir}/review.yaml`, 'steps: [{run: "true"}]');
  await box.succeeds(['stop', file('home/dags')]);
  expect((await box.status('review')).status).toBe('waiting');
  await box.succeeds(['stop', file('one')]);
  await box.reaches('aborted', 'review');
});
