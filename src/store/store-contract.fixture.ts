import { expect, onTestFinished, test, vi } from 'vitest';
import { NO_QUEUE } from './dispatches.ts';

const summary = (status, more = {}) => ({ status, trigger: 'manual', params: '', openTasks: [], ...more });

function creation(key, { status = 'queued', identity = {}, ...more } = {}) {
  const fixed = {
    key,
    name: 'flow',
    id: key,
    rootKey: key,
    definition: 'hash',
    queue: 'q',
    labels: [],
    createdAt: 1,
    ...identity,
  };
  return {
    key,
    expectedSeq: 0,
    events: ['{}'],
    summary: summary(status, more),
    create: { identity: fixed, definitionText: 'text' },
  };
}

const append = (key, expectedSeq, more = {}) => ({ key, expectedSeq, events: [`"after ${expectedSeq}"`], ...more });
const keysOf = (rows) => rows.map(({ key }) => key);

/** What every store must do. `newDatabase` gives a function that opens one more connection to an empty database. */
export function storeContract(newDatabase) {
  const withStores = (title, body) =>
    test(title, async () => {
      const open = await newDatabase();
      const stores = [await open(), await open()];
      onTestFinished(() => Promise.all(stores.map((store) => store.close())));
      await body(...stores);
    });

  withStores('of rival appends at one position, exactly one is stored', async (one, two) => {
    await one.commit([creation('a')]);
    const results = await Promise.allSettled([one.commit([append('a', 1)]), one.commit([append('a', 1)])]);
    expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    await expect(two.commit([append('a', 1)])).rejects.toMatchObject({ key: 'a', reason: 'changed' });
    expect(await two.events('a', 0)).toEqual(['{}', '"after 1"']);
  });

  withStores('a commit over several runs is all or nothing', async (store) => {
    await store.commit([creation('a')]);
    await expect(store.commit([creation('b'), append('a', 5)])).rejects.toMatchObject({ reason: 'changed' });
    await expect(store.commit([creation('c', { identity: { id: 'a' } })])).rejects.toMatchObject({ reason: 'exists' });
    expect(keysOf(await store.listRuns({}))).toEqual(['a']);
  });

  withStores(
    'of rival singletons one is created, and a run that only waits in a queue stops no start',
    async (one, two) => {
      const singleton = (key, unless, more) => [{ ...creation(key, { status: unless, ...more }), unless }];
      await one.commit(singleton('a', 'queued'));
      await expect(two.commit(singleton('b', 'queued'))).rejects.toMatchObject({ reason: 'already-queued' });
      const rivals = await Promise.allSettled(['c', 'd'].map((key) => one.commit(singleton(key, 'running'))));
      expect(rivals.map(({ reason }) => reason?.reason).sort()).toEqual(['already-running', undefined]);
      await expect(two.commit(singleton('e', 'queued'))).rejects.toMatchObject({ reason: 'already-running' });

      const other = { identity: { name: 'other' } };
      const dispatch = { key: 'f', job: 'f_1', route: '', queue: NO_QUEUE, queuedAt: 1 };
      await one.commit([{ ...creation('f', other), dispatch }]);
      await expect(two.commit(singleton('g', 'running', other))).rejects.toMatchObject({ reason: 'already-running' });
    },
  );

  withStores('a replaced owner can write nothing', async (store) => {
    await store.commit([{ ...creation('a'), claim: { owner: 'old' } }]);
    await store.commit([append('a', 1, { claim: { owner: 'new' } })]);
    await expect(store.commit([append('a', 2, { expectedEpoch: 1 })])).rejects.toMatchObject({ reason: 'changed' });
    await store.commit([append('a', 2, { expectedEpoch: 2 })]);
    expect(await store.run('a')).toMatchObject({ owner: 'new', epoch: 2, seq: 3 });
  });

  withStores('a claim takes a slot of its queue, which a child run and an ignored owner do not', async (store) => {
    const child = creation('child', { status: 'running', identity: { parentKey: 'a', rootKey: 'a' } });
    await store.commit([creation('a'), creation('b'), child]);
    const claim = (key, ignoredOwners = []) =>
      store.commit([
        append(key, 1, {
          summary: summary('running'),
          claim: { owner: key, queue: { name: 'q', limit: 1, ignoredOwners } },
        }),
      ]);
    await claim('a');
    await expect(claim('b')).rejects.toMatchObject({ reason: 'queue-full' });
    await claim('b', ['a']);
  });

  withStores('lists are filtered, ordered and paged', async (store) => {
    await store.commit([
      creation('a_1', { queuedAt: 9, identity: { createdAt: 1 } }),
      creation('ab1', { queuedAt: 5, identity: { createdAt: 2 } }),
      creation('c', { status: 'waiting', openTasks: [{ openedAt: 7 }], identity: { createdAt: 2, name: 'other' } }),
      creation('d', { status: 'running', openTasks: [{ openedAt: 3 }], identity: { createdAt: 1_900_000_000_000 } }),
    ]);
    const list = async (filter) => keysOf(await store.listRuns(filter));
    expect(await list({ limit: 2 })).toEqual(['d', 'c']);
    expect(await list({ after: { createdAt: 2, key: 'c' } })).toEqual(['ab1', 'a_1']);
    expect(await list({ idContains: 'a_' })).toEqual(['a_1']);
    expect(await list({ name: 'flow', statuses: ['queued'], from: 2, to: 3 })).toEqual(['ab1']);
    expect(keysOf(await store.listQueued('q', 5))).toEqual(['ab1', 'a_1']);
    expect(keysOf(await store.listAwaitingDecision())).toEqual(['d', 'c']);
    expect((await store.run('d')).createdAt).toBe(1_900_000_000_000);
  });

  withStores('deleting a run takes its children, and its definition once nothing else uses it', async (store) => {
    await store.commit([
      { ...creation('a'), pinned: 'token' },
      creation('b'),
      creation('kid', { identity: { parentKey: 'a', rootKey: 'a' } }),
    ]);
    expect(await store.deleteRun('a', 7)).toEqual([]);
    expect((await store.deleteRun('a', 1)).sort()).toEqual(['a', 'kid']);
    expect([await store.pinned('a'), await store.events('kid', 0), await store.definition('hash')]).toEqual([
      undefined,
      [],
      'text',
    ]);
    await store.deleteRun('b', 1);
    expect(await store.definition('hash')).toBeUndefined();
  });

  withStores("a watcher hears of another connection's commit", async (one, two) => {
    let seen = [];
    one.watch(async () => {
      seen = await one.events('a', 0).catch(() => seen);
    });
    await two.commit([creation('a')]);
    await vi.waitFor(() => expect(seen).toHaveLength(1), 10_000);
    await two.commit([append('a', 1)]);
    await vi.waitFor(() => expect(seen).toHaveLength(2), 10_000);
  });

  withStores('a value is replaced only from the version that the writer saw', async ({ keyValues }) => {
    const space = { scope: 'dag', namespace: 'flow' };
    expect(await keyValues.put(space, 'a%', '1', 0)).toMatchObject({ version: 1 });
    expect(await keyValues.put(space, 'a%', '2', 0)).toBeUndefined();
    expect(await keyValues.put(space, 'a%', '2', 1)).toMatchObject({ version: 2, value: '2' });
    await keyValues.put(space, 'ab', '3', 0);
    expect(keysOf(await keyValues.list(space, 'a%', 0))).toEqual(['a%']);
    expect([await keyValues.delete(space, 'ab'), await keyValues.delete(space, 'ab')]).toEqual([true, false]);
  });
}
