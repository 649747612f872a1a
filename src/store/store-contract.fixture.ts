import { expect, onTestFinished, test, vi } from 'vitest';
import { NO_QUEUE } from './dispatches.ts';

const NOW = 1_900_000_000_000;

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

/**
 * What every store must do. `newDatabase` gives a function that opens one more connection to an empty database.
 * Rival transactions go through one store, since a second SQLite connection would block the thread of the first.
 */
export function storeContract(newDatabase) {
  const withStores = (title, body) =>
    test(title, async () => {
      const open = await newDatabase();
      const stores = [await open(), await open()];
      onTestFinished(() => Promise.all(stores.map((store) => store.close())));
      await body(...stores);
    });

  withStores("a run's spans are due with its descendants', and with no other run's", async (one) => {
    const under = (key, parentKey) => creation(key, { identity: { parentKey, rootKey: 'a' } });
    await one.commit([creation('a'), under('b', 'a'), under('c', 'a'), under('d', 'b'), under('e', 'd')]);
    await one.traceExports.hold('d', NOW, NOW + 1);
    await one.traceExports.release('d', 1);
    expect(keysOf(await one.traceExports.behind('b')).sort()).toEqual(['b', 'e']);
  });

  withStores('a digest is replaced by the next, and outlives its run', async (one) => {
    const digest = (endedAt) => ({ digest: { rootKey: 'a', digest: { endedAt } } });
    const child = creation('kid', { identity: { parentKey: 'a', rootKey: 'a' } });
    await one.commit([
      { ...creation('a'), ...digest(NOW - 1) },
      { ...child, ...digest(5) },
    ]);
    expect(await one.digests.families(NOW)).toEqual([]);
    await one.commit([append('a', 1, digest(NOW))]);
    await one.digests.fill('a', { endedAt: 1 });
    await one.deleteRun('a', 2);
    expect(await one.digests.families(1)).toEqual([{ root: { endedAt: NOW }, descendants: [{ endedAt: 5 }] }]);
  });

  withStores('an item has one run at a time, and stays done when that run is deleted', async (one) => {
    const forItem = (key) => {
      const change = creation(key);
      return one.commit([{ ...change, create: { ...change.create, itemKey: 'i' }, item: { key: 'i' } }]);
    };
    const results = await Promise.allSettled([forItem('a'), forItem('b')]);
    expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    const [{ key }] = await one.listRuns({});
    await one.commit([append(key, 1, { summary: summary('failed', { dueAt: NOW }) })]);
    await expect(forItem('c')).rejects.toMatchObject({ holder: { id: key } });
    await one.commit([append(key, 2, { summary: summary('failed') })]);
    await forItem('c');
    await one.commit([append('c', 1, { summary: summary('succeeded') })]);
    await one.deleteRun('c', 2);
    await expect(forItem('d')).rejects.toMatchObject({ holder: { id: 'c', status: 'succeeded' } });
  });

  withStores('workflows are found by the exact start of their names', async (one) => {
    const names = { a: 'd_@shop-aaaaaa', b: 'd_@shop-aaaaaa', c: 'd_@till-bbbbbb', d: 'do@x-cccccc', e: 'D_@x-cccccc' };
    await one.commit(Object.entries(names).map(([key, name]) => creation(key, { identity: { name, project: '/p' } })));
    expect((await one.namesStartingWith('d_@')).map(({ name }) => name)).toEqual([names.a, names.c]);
    expect(await one.namesStartingWith('d_@', 'c')).toEqual([{ name: names.c, project: '/p' }]);
  });

  withStores('a schedule does not start a rejected item again once its run is deleted', async (one) => {
    const forItem = (key, isOnce = false) => {
      const change = creation(key);
      return one.commit([{ ...change, create: { ...change.create, itemKey: 'i' }, item: { key: 'i', isOnce } }]);
    };
    const end = (key, status) => one.commit([append(key, 1, { summary: summary(status) })]);
    await forItem('a');
    await end('a', 'rejected');
    await one.deleteRun('a', 2);
    await expect(forItem('b', true)).rejects.toMatchObject({ holder: { id: 'a', status: 'rejected' } });
    await forItem('b');
    await end('b', 'failed');
    await forItem('c');
    await end('c', 'succeeded');
    for (const key of ['c', 'b']) await one.deleteRun(key, 2);
    await expect(forItem('d')).rejects.toMatchObject({ holder: { id: 'c', status: 'succeeded' } });
  });

  withStores('a run is kept from its queue and the workers until the one before it has succeeded', async (one) => {
    const follower = (key) => ({
      ...creation(key, { after: { key: 'a' }, identity: { queue: 'later' } }),
      dispatch: { key, job: key, route: 'r', queue: 'later', queuedAt: 1 },
    });
    const offered = async () =>
      [await one.listQueued('later', 5), await one.dispatches.unrelayed('later', ['r'], 5, NOW)].map(keysOf);
    await one.commit([creation('a')]);
    await one.commit([follower('b')]);
    await one.commit([append('a', 1, { summary: summary('failed') })]);
    expect([await one.busyQueues(), await offered()]).toEqual([[], [[], []]]);
    await Promise.all([one.commit([follower('c')]), one.commit([append('a', 2, { summary: summary('succeeded') })])]);
    await one.commit([follower('d')]);
    expect((await offered()).map((keys) => keys.sort().join(''))).toEqual(['bcd', 'bcd']);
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

  withStores('each line of dispatches is named once, and the oldest of several routes come first', async (store) => {
    const { dispatches } = store;
    expect(await dispatches.groups()).toEqual([]);
    const all = ['q b', 'q a', 'q c', 'q b', 'q a', 'p a'].map((line, queuedAt) => {
      const [queue, route] = line.split(' ');
      return { key: `k${queuedAt}`, job: `j${queuedAt}`, queue, route, queuedAt };
    });
    await store.commit(all.map((dispatch) => ({ ...creation(dispatch.key), dispatch })));
    expect(keysOf(await dispatches.unrelayed('q', ['a', 'b'], 3))).toEqual(['k0', 'k1', 'k3']);
    await dispatches.markRelayed([all[0], all[2]]);
    const lines = (await dispatches.groups()).map(({ queue, route, isRelayed }) => `${queue} ${route} ${isRelayed}`);
    expect(lines.sort()).toEqual(['p a false', 'q a false', 'q b false', 'q b true', 'q c true']);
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

  withStores('a time may have a fraction, as a duration may', async (store) => {
    await store.commit([creation('a', { status: 'failed', endedAt: NOW, dueAt: NOW + 62.5 })]);
    expect(await store.runTimes.due(NOW + 62, 5)).toEqual([]);
    expect(keysOf(await store.runTimes.due(NOW + 63, 5))).toEqual(['a']);
    expect(keysOf(await store.runTimes.finished('failed', 5))).toEqual(['a']);
    const outdated = (rule) =>
      store.runTimes.outdated({ name: 'flow', project: '.', pendingSince: NOW + 99, ...rule }, 5);
    expect(keysOf(await outdated({ finishedBefore: NOW + 0.5, beyondNewest: 0 }))).toEqual(['a']);
    expect(await outdated({ finishedBefore: NOW + 0.5, beyondNewest: 1 })).toEqual([]);
    expect(await outdated({ project: '/other', beyondNewest: 0 })).toEqual([]);
    expect(await outdated({ beyondNewest: 1 })).toEqual([]);
  });

  withStores('of rival deliverers, one routes a message and one holds it', async (one, two) => {
    await one.notificationSettings.put({ kind: 'rules', id: 'all', body: '{}' }, ['failed']);
    const entry = { id: 'm', at: NOW, body: '{}' };
    const outbox = [
      { ...entry, event: 'failed' },
      { ...entry, id: 'unwanted', event: 'succeeded' },
    ];
    await one.commit([{ ...creation('a'), outbox }]);
    expect(await two.outbox.unrouted(5)).toEqual([entry]);
    await Promise.all([one, one].map((each) => each.outbox.route([{ ...entry, channels: ['chat'] }])));
    const leased = await Promise.all([one.outbox.lease('chat', 'one', true), two.outbox.lease('chat', 'two', true)]);
    expect(leased.filter(Boolean)).toEqual([{ ...entry, channel: 'chat', failures: 0 }]);

    const fault = { error: 'b\0ad', at: NOW, retryAt: NOW + 1.5 };
    await one.outbox.failed(leased.find(Boolean), fault);
    await two.outbox.failed(await two.outbox.lease('chat', 'two', true), fault);
    expect(await one.outbox.health()).toEqual([{ channel: 'chat', failures: 2, error: 'bad', failedAt: NOW }]);
    await one.outbox.hasten();
    expect(await one.outbox.backlogs()).toEqual([{ channel: 'chat', count: 1, dueAt: 0 }]);
    await one.outbox.delivered(await one.outbox.lease('chat', 'one', true), NOW);
    expect(await two.outbox.backlogs()).toEqual([]);
    expect(await two.outbox.health()).toEqual([{ channel: 'chat', failures: 0, deliveredAt: NOW }]);
  });

  withStores('of rival schedulers, one gets a slot and makes its run', async (one, two) => {
    const record = { kind: 'start', at: NOW, outcome: 'started' };
    const slots = { file: 'flow', expectedVersion: 0, marks: { through: NOW }, records: [record] };
    await Promise.allSettled([one.commit([{ ...creation('a'), slots }]), one.commit([{ ...creation('b'), slots }])]);
    expect(await one.runTimes.live('flow')).toHaveLength(1);
    await expect(two.schedules.claim({ ...slots, expectedVersion: 1 })).rejects.toMatchObject({ reason: 'exists' });
    expect(await two.schedules.slots('flow')).toEqual([record]);

    const suspension = { isSuspended: true, changedAt: NOW };
    await one.schedules.suspend('flow', suspension);
    expect(await two.schedules.get('flow')).toEqual({ version: 2, marks: slots.marks, suspension });
    expect(await two.schedules.suspensions()).toEqual(new Map([['flow', true]]));
    for (const minute of [1, NOW]) await one.schedules.setWatchedThrough(minute);
    expect(await two.schedules.watchedThrough()).toBe(NOW);
  });

  withStores('of rival servers, one gets a name and one spends a link', async (one, two) => {
    const user = { id: 'u', kind: 'user', name: 'n', role: 'admin', hash: 'h', surfaces: ['mcp'], createdAt: NOW };
    const race = async (act) => (await Promise.all([act(one.credentials, 'a'), act(two.credentials, 'b')])).sort();
    expect(await race((credentials, id) => credentials.add({ ...user, id }))).toEqual([false, true]);
    await one.credentials.add({ ...user, id: 'link', kind: 'link' });
    expect(await race((credentials) => credentials.spend('link', NOW, NOW + 1))).toEqual([false, true]);
    await one.credentials.add({ ...user, id: 'session', kind: 'session', parentId: 'link' });
    await two.credentials.change('link', { role: 'viewer' });
    expect(await one.credentials.get('session')).toBeUndefined();
    expect(await one.credentials.list('link')).toMatchObject([{ role: 'viewer', usedAt: NOW }]);
    await two.credentials.removeExpired(NOW + 1);
    expect(await one.credentials.list('link')).toEqual([]);
    await two.credentials.remove((await two.credentials.list('user', 'n'))[0].id);
    expect(await one.credentials.list('user')).toEqual([]);
  });

  withStores('of rival servers, one adds an identity, and its sessions outlast an update', async (one, two) => {
    const identity = { issuer: 'https://id.example.com', subject: '7' };
    const user = { kind: 'user', role: 'admin', hash: '', surfaces: ['mcp'], createdAt: NOW };
    const add = ({ credentials }, id) => credentials.add({ ...user, id, name: id, identity });
    expect((await Promise.all([add(one, 'a'), add(two, 'b')])).sort()).toEqual([false, true]);
    expect(await two.credentials.byIdentity({ ...identity, issuer: 'https://other.example.com' })).toBeUndefined();
    const { id } = await two.credentials.byIdentity(identity);
    await one.credentials.add({ ...user, id: 'session', name: id, kind: 'session', parentId: id });
    await two.credentials.update(id, { name: 'new', role: 'viewer' });
    expect(await one.credentials.get(id)).toMatchObject({ name: 'new', role: 'viewer', identity });
    expect(await one.credentials.list('session')).toHaveLength(1);
    await two.credentials.endSessions(id);
    expect(await one.credentials.list('session')).toEqual([]);
  });

  withStores('a webhook is replaced only from the body that the writer saw', async (one, two) => {
    expect([await one.webhooks.put('a', '1'), await two.webhooks.put('a', '2')]).toEqual([true, false]);
    expect([await one.webhooks.put('a', '2', '1'), await two.webhooks.put('a', '3', '1')]).toEqual([true, false]);
    await one.webhooks.markUsed('a', NOW);
    await one.webhooks.rename('a', 'b');
    expect(await two.webhooks.list()).toEqual([{ workflow: 'b', body: '2', lastUsedAt: NOW }]);
    expect([await two.webhooks.delete('b'), await two.webhooks.delete('b')]).toEqual([true, false]);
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
