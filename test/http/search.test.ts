import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { openSqliteStore } from '../../src/store/sqlite.ts';
import { loadSqlite } from '../../src/store/sqlite-binding.ts';
import { test } from '../support/sandbox.ts';
import { searchContract } from '../support/search-contract.ts';
import { serving } from '../support/server.ts';

const Sqlite = await loadSqlite();

function query(dir, sql) {
  const sqlite = new Sqlite(join(dir, 'reprise.db'));
  const statement = sqlite.prepare(sql);
  const result = sql.startsWith('select') ? statement.all() : statement.run();
  sqlite.close();
  return result;
}

searchContract(async () => {
  const dir = mkdtempSync(join(tmpdir(), 'reprise-search-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return { open: () => openSqliteStore(dir), query: async (sql) => query(dir, sql) };
});

test('the pages of a search go both ways, and going back ends at a full first page', async ({ box }) => {
  const { api } = await serving(box, 'steps: [{ run: "true" }]');
  const enqueue = (dagRunId, params = 'ZONE=eu') => api.post('/dags/flow/enqueue', { dagRunId, params });
  for (const id of 'abcde') await enqueue(id);
  await enqueue('other', 'ZONE=us');
  const page = async (cursor = '') => {
    const { dagRuns, ...cursors } = await api.get(`/dag-runs?q=zone=eu&limit=2&cursor=${cursor}`);
    return { ids: dagRuns.map(({ dagRunId }) => dagRunId).join(''), ...cursors };
  };
  const first = await page();
  const second = await page(first.nextCursor);
  const third = await page(second.nextCursor);
  expect([first.ids, second.ids, third.ids]).toEqual(['ed', 'cb', 'a']);
  expect([first.prevCursor, third.nextCursor]).toEqual([undefined, undefined]);
  expect(await page(third.prevCursor)).toEqual(second);
  expect(await page(second.prevCursor)).toEqual(first);

  await enqueue('f');
  const again = await page(second.prevCursor);
  expect([again.ids, (await page(again.prevCursor)).ids]).toEqual(['ed', 'fe']);
  expect((await api.get('/dag-runs?q=%25')).dagRuns).toEqual([]);
  expect((await api.send('GET', `/dag-runs?q=${[...Array(21).keys()]}`)).body.message).toContain('at most 20 words');
});

test('a secret that is passed as a param does not reach the index', async ({ box }) => {
  const secret = 'hunter2 "quoted"\r\nswordfish';
  box.workflow('secrets: [{ name: TOKEN, provider: env, key: VAULT }]\nsteps: [{ run: "true" }]');
  const params = ['--', `KEY=${secret}`, 'ZONE=eu'];
  const env = { VAULT: secret };
  await box.succeeds(['start', '--run-id', 'started', 'flow', ...params], { env });
  await box.succeeds(['enqueue', '--run-id', 'queued', 'flow', ...params], { env });
  const words = query(join(box.home, 'reprise/data'), 'select word from run_words').map(({ word }) => word);
  expect(words.filter((word) => word === '=zone=eu')).toHaveLength(2);
  expect(words.join()).not.toMatch(/hunter|quoted|swordfish/);
});
