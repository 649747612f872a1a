import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { termsOf, wordsOfRun } from '../../src/run/views/search-words.ts';

function creation({ key, name = 'flow', id = key, labels = [], params = '', createdAt = 1, ...rest }) {
  const { status = 'succeeded', parentKey } = rest;
  const identity = { key, name, id, labels, createdAt, parentKey, rootKey: parentKey ?? key };
  return {
    key,
    expectedSeq: 0,
    events: ['{}'],
    summary: { status, trigger: 'manual', params, openTasks: [] },
    create: { identity: { ...identity, definition: 'hash', queue: 'q' }, definitionText: 'text' },
  };
}

/** SQL that makes a store of version 0.1.0 with these runs. */
function releasedStore(runs) {
  const lines = readFileSync(join(import.meta.dirname, '../stored/0.1.0.jsonl'), 'utf8')
    .trim()
    .split('\n');
  const schema = lines.map((line) => JSON.parse(line).sql).filter((sql) => sql?.startsWith('CREATE'));
  return [...schema, 'insert into store_version values (9)', releasedInsert(runs)];
}

function releasedInsert(runs) {
  const rows = runs.map(creation).map(({ summary, create: { identity } }) => {
    const { key, name, id, labels, createdAt } = identity;
    const texts = [key, key, name, id, JSON.stringify(labels), JSON.stringify(summary), summary.status, 'hash', 'q'];
    return `('${texts.join("', '")}', ${createdAt}, 1, 0)`;
  });
  const columns = 'key, root_key, name, id, labels, summary, status, definition, queue, created_at, seq, epoch';
  return `insert into runs (${columns}) values ${rows}`;
}

const finder =
  (store) =>
  async (text, filter = {}) =>
    (await store.listRuns({ ...filter, terms: termsOf(text) })).map(({ key }) => key);

/** What every store's search must do. `newDatabase` gives functions that open an empty database, and run SQL in it. */
export function searchContract(newDatabase) {
  async function opened(open) {
    const store = await open();
    onTestFinished(() => store.close());
    return store;
  }

  test('a run is found by the beginnings of the words of its workflow, id, params and labels', async () => {
    const store = await opened((await newDatabase()).open);
    await store.commit(
      [
        { key: 'k1', name: 'deploy-prod', id: 'Ab12_x', labels: ['env=prod', 'urgent'], params: 'ISSUE=4711' },
        {
          key: 'k2',
          name: 'nightlyBuild',
          labels: ['env=test'],
          params: 'TARGET=prod TITLE="Café\\nfür 100% 修复登录"',
        },
        { key: 'k3', params: 'WEBHOOK_HEADERS="{\\"x-token\\":\\"hunter2\\"}" BRANCH=feature/log-in' },
        { key: 'k4', name: 'deploy-child', parentKey: 'k1' },
      ].map(creation),
    );
    const find = finder(store);
    for (const [text, keys] of Object.entries({
      DEPL: ['k1'],
      'deploy-prod': ['k1'],
      prod: ['k2', 'k1'],
      'env=prod': ['k1'],
      'target=prod': ['k2'],
      'env=': ['k2', 'k1'],
      ab12_x: ['k1'],
      '#4711 urgent': ['k1'],
      'issue=47': ['k1'],
      'issue=11': [],
      'urgent build': [],
      build: ['k2'],
      nightlyb: ['k2'],
      'TITLE="cafe FÜR 100%"': ['k2'],
      登录: ['k2'],
      'branch=feature/log': ['k3'],
      hunter2: [],
      "zz'; --": [],
      child: [],
    })) {
      expect(await find(text), text).toEqual(keys);
    }
  });

  test('the index forgets a param that comes to be masked, and a run that is deleted', async () => {
    const { open, query } = await newDatabase();
    const store = await opened(open);
    await store.commit([creation({ key: 'a', params: 'TOKEN=hunter2 ZONE=eu' })]);
    const { summary } = creation({ key: 'a', params: 'TOKEN=******* ZONE=eu' });
    await store.commit([{ key: 'a', expectedSeq: 1, events: ['{}'], summary }]);
    expect([await finder(store)('hunter'), await finder(store)('zone=eu')]).toEqual([[], ['a']]);
    await store.deleteRun('a', 2);
    expect(await query('select word from run_words')).toEqual([]);
  });

  test('a run that a process of 0.1.0 stores after the upgrade is found, by searches that come at once', async () => {
    const { open, query } = await newDatabase();
    const find = finder(await opened(open));
    expect(await find('late')).toEqual([]);
    await query(releasedInsert([{ key: 'a', name: 'late', params: 'ZONE=eu' }]));
    expect(await Promise.all([find('late'), find('zone=eu')])).toEqual([['a'], ['a']]);
  });

  test('the runs that 0.1.0 stored are found, and every plan of a search gives what reading them all would', async () => {
    const { open, query } = await newDatabase();
    const runs = Array.from({ length: 1500 }, (_, n) => ({
      key: `k${String(n).padStart(4, '0')}`,
      id: `r${n}`,
      name: n < 600 ? 'retired' : ['deploy', 'deployment'][n % 2],
      labels: [`team=${['red', 'green', 'blue'][n % 3]}`],
      params: n % 5 === 0 ? `ISSUE=${n} NOTE="deploy deployed"` : `ISSUE=${n}`,
      status: n % 97 === 0 ? 'failed' : 'succeeded',
      createdAt: Math.floor(n / 3),
    }));
    for (const statement of releasedStore(runs)) await query(statement);

    const find = finder(await opened(open));
    const words = new Map(runs.map((run) => [run, wordsOfRun(run)]));
    const after = { createdAt: 300, key: 'k0901' };
    const filters = [
      [{}, () => true],
      [{ statuses: ['failed'] }, (run) => run.status === 'failed'],
      [{ statuses: ['failed', 'aborted'] }, (run) => run.status === 'failed'],
      [{ statuses: ['failed', 'succeeded'], after }, (run) => run.key < after.key],
      [{ name: 'retired' }, (run) => run.name === 'retired'],
      [{ from: 100, to: 400 }, (run) => run.createdAt >= 100 && run.createdAt < 400],
      [{ after }, (run) => run.key < after.key],
      [{ after, isOldestFirst: true }, (run) => run.key > after.key],
    ];
    for (const text of [
      '',
      'retired',
      'depl',
      'r',
      'r14',
      'issue=7',
      'nothing',
      'depl team=red',
      'retired deployment',
    ]) {
      const hasTerms = (run) => termsOf(text).every((term) => words.get(run).some((word) => word.startsWith(term)));
      for (const [filter, passes] of filters) {
        const keys = runs.filter((run) => passes(run) && hasTerms(run)).map(({ key }) => key);
        const expected = (filter.isOldestFirst ? keys : keys.reverse()).slice(0, 20);
        expect(await find(text, { ...filter, limit: 20 }), `${text} ${JSON.stringify(filter)}`).toEqual(expected);
      }
    }
  });
}
