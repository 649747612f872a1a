import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryDirectory } from '../actions/attempt.fixture.ts';
import { Undeliverable } from '../actions/mail/smtp.ts';
import { identify, isAlive } from '../process/identity.ts';
import { openSqliteStore } from '../store/sqlite.ts';
import { Deliverer, pauseAfter } from './deliverer.ts';

const withStoreRetry = (check) => vi.waitFor(check, { timeout: 30_000, interval: 10 });

/** A real store, whose commits post entries that name their channels in their bodies. */
async function setUp() {
  const store = await openSqliteStore(temporaryDirectory());
  const deliverers = [];
  onTestFinished(async () => {
    for (const deliverer of deliverers) await deliverer.stop(0);
    await store.close();
  });
  await store.notificationSettings.put({ kind: 'rules', id: 'global', body: '{}' }, ['waiting']);
  let count = 0;
  const change = (channels, event = 'waiting') => {
    count += 1;
    const id = String(count).padStart(3, '0');
    const identity = { key: id, name: 'flow', id, rootKey: id, definition: 'd', queue: 'q', labels: [], createdAt: 0 };
    return {
      key: id,
      expectedSeq: 0,
      events: ['{}'],
      summary: { status: 'waiting', params: '', openTasks: [] },
      create: { identity, definitionText: '' },
      outbox: [{ id, event, at: count, body: channels }],
    };
  };
  return {
    store,
    outbox: store.outbox,
    change,
    post: (channels) => store.commit([change(channels)]),
    startDeliverer(send, pid = process.pid) {
      const deliverer = new Deliverer({
        outbox: store.outbox,
        process: identify(pid),
        isAlive,
        servesAll: async () => true,
        channelsFor: async (entries) => entries.map(({ body }) => body.split(' ')),
        send: async (delivery) => send(delivery),
        reportFailure: async () => {},
        warn: (message) => expect.unreachable(message),
      });
      deliverers.push(deliverer);
      deliverer.poke();
      return deliverer;
    },
  };
}

test('an entry is written with its commit or not at all, and only if a rule asks for its event', async () => {
  const { store, outbox, change } = await setUp();
  await expect(store.commit([change('a'), { key: 'absent', expectedSeq: 1, events: [] }])).rejects.toThrow('changed');
  await store.commit([change('a', 'succeeded')]);
  expect(await outbox.unrouted(10)).toEqual([]);
  await store.commit([change('a')]);
  expect(await outbox.unrouted(10)).toHaveLength(1);
});

test('two deliverers send each message once and in order, while another channel hangs', async () => {
  const { post, startDeliverer, outbox } = await setUp();
  for (let index = 0; index < 120; index += 1) await post('dead live');
  const got = [];
  const send = ({ channel, id }) => (channel === 'live' ? got.push(id) : new Promise(() => {}));
  const deliverers = [startDeliverer(send), startDeliverer(send, process.ppid)];
  await withStoreRetry(() => expect(got).toHaveLength(120));
  expect(got).toEqual([...new Set(got)].sort());
  for (const deliverer of deliverers) await deliverer.stop(0);
  expect(await outbox.backlogs()).toMatchObject([{ channel: 'dead', owner: undefined, count: 120 }]);
});

test('a failing channel is tried with one message at a time, and loses none', async () => {
  const { post, startDeliverer, outbox } = await setUp();
  for (let index = 0; index < 3; index += 1) await post('a');
  const tried = [];
  startDeliverer(({ id }) => {
    if (tried.push(id) <= 2) throw new Error('down');
  });
  await withStoreRetry(async () => expect([tried.length, await outbox.backlogs()]).toEqual([5, []]));
  expect(tried).toEqual(['001', '001', '001', '002', '003']);
  expect(await outbox.health()).toMatchObject([{ failures: 0, error: undefined }]);
  expect([1, 2, 3, 7, 5000].map(pauseAfter)).toEqual([250, 1000, 4000, 600_000, 600_000]);
});

test('a message that its channel never takes steps aside, and one that cannot be sent is dropped', async () => {
  const { post, startDeliverer, outbox } = await setUp();
  for (let index = 0; index < 3; index += 1) await post('a');
  const got = [];
  const deliverer = startDeliverer(({ id }) => {
    if (id === '001') throw new Error('too odd');
    if (id === '002') throw new Undeliverable('no recipients');
    got.push(id);
  });
  await withStoreRetry(async () => {
    await outbox.hasten();
    deliverer.poke();
    expect(got).toEqual(['003']);
  });
  await deliverer.stop(0);
  expect(await outbox.backlogs()).toMatchObject([{ count: 1 }]);
});

test("a dead process's lease is taken over, and a live one's is not", async () => {
  const { post, startDeliverer, outbox } = await setUp();
  await post('abandoned held');
  await outbox.route((await outbox.unrouted(1)).map((entry) => ({ ...entry, channels: ['abandoned', 'held'] })));
  await outbox.lease('abandoned', '1_0_an-earlier-boot', true);
  await outbox.lease('held', identify(process.ppid), true);
  const got = [];
  await startDeliverer(({ channel }) => got.push(channel)).stop(30_000);
  expect(got).toEqual(['abandoned']);
});

test('a message that is discarded while it is being sent leaves no error behind', async () => {
  const { post, startDeliverer, outbox } = await setUp();
  await post('a');
  let discarded = 0;
  await startDeliverer(async () => {
    discarded = await outbox.discard('a');
    throw new Error('down');
  }).stop(30_000);
  expect([discarded, await outbox.health(), await outbox.backlogs()]).toEqual([1, [], []]);
});
