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

test('insights cover the runs that had ended before the upgrade, deleted or not', async ({ box }) => {
  unpack(box, '0.1.0.jsonl', 'http://127.0.0.1:1');
  const sqlite = new Sqlite(box.path('home/reprise/data/reprise.db'));
  const at = Date.now();
  const stop = JSON.stringify({ type: 'run.ended', status: 'aborted', at });
  for (const [name, event] of Object.entries({ review: stop, agent: stop, parent: 'damaged' })) {
    sqlite
      .prepare('insert into events (run_key, seq, body) select key, seq + 1, ? from runs where name = ?')
      .run(event, name);
    const ended = `status = 'aborted', summary = json_set(summary, '$.status', 'aborted'), finished_at = ${at}`;
    sqlite.prepare(`update runs set seq = seq + 1, ${ended} where name = ?`).run(name);
  }
  sqlite.exec(`update runs set summary = json_set(summary, '$.spend', json('{}')) where name = 'parent'`).close();
  await box.succeeds(['cleanup', '--yes', 'review']);
  expect(await box.status('review')).toBeUndefined();
  expect(JSON.parse((await box.succeeds(['insights', '--json'])).stdout)).toMatchObject({
    byWorkflow: [
      { name: 'agent', outcomes: { dropped: 1 }, cost: { usd: null } },
      { name: 'review', acceptedAtOnce: { count: 0, of: 1 } },
    ],
    unreadable: 1,
  });
});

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
