import { readdirSync, symlinkSync } from 'node:fs';
import { afterAll, expect } from 'vitest';
import { Batcher } from '../../src/cluster/files/batcher.ts';
import { pull } from '../../src/cluster/files/pull.ts';
import { Pusher } from '../../src/cluster/files/push.ts';
import { placesHere } from '../../src/store/places.ts';
import { postgresFiles } from '../../src/store/postgres/files.ts';
import { openPostgres } from '../../src/store/postgres/open.ts';
import { Conflict } from '../../src/store/store.ts';
import { SecretSearch } from '../../src/workspace/storage/secret-search.ts';
import { Postgres } from '../support/postgres.ts';
import { test as boxed } from '../support/sandbox.ts';

const postgres = await Postgres.create();
afterAll(() => postgres.remove());

const MIB = 2 ** 20;
const rootsOf = (box, home) => ({
  logs: box.path(home),
  artifacts: box.path(home),
  data: box.path(home),
  isShared: true,
});

/** One run, which home `a` pushes and home `b` pulls. */
const test = boxed.extend({
  mirror: async ({ box }, use) => {
    const db = await openPostgres(await postgres.newDatabase());
    const texts = {
      key: 'k',
      name: 'flow',
      id: 'r',
      root_key: 'k',
      definition: '',
      queue: '',
      labels: '',
      summary: '',
    };
    await db
      .insertInto('runs')
      .values({ ...texts, status: 'running', created_at: 0, seq: 0, epoch: 1 })
      .execute();
    const store = postgresFiles(db);
    const stored = { logDir: 'dag-run_logs', logFile: 'run.log', artifactsDir: 'dag-run_artifacts' };
    const runAt = (home) => ({ key: 'k', places: placesHere(rootsOf(box, home), 'k', stored) });
    const said = [];
    const pusher = new Pusher(new Batcher(store, { key: 'k', epoch: 1, holder: 'a' }), {
      run: runAt('a'),
      limits: { fileBytes: MIB, runBytes: 2 * MIB, artifacts: 4 },
      secrets: new SecretSearch(new Map()),
      report: (message) => said.push(message),
    });
    const push = (area) => pusher.push(area).then(() => pusher.batcher.send());
    await use({ db, store, said, push, pull: (area, home = 'b') => pull(store, { run: runAt(home), area }) });
    await db.destroy();
  },
});

test('a log past the limit ends with a line that says so, and stays whole where it was written', async ({
  box,
  mirror,
}) => {
  box.write('a/dag-run_logs/x.out', 'x'.repeat(MIB + 500));
  await mirror.push('logs');
  await Promise.all([mirror.pull('logs'), mirror.pull('logs'), mirror.pull('logs', 'a')]);
  expect(box.read('b/dag-run_logs/x.out').slice(MIB - 1)).toMatch(/^x\n\[reprise: the rest .* 1 MiB for one file]\n$/);
  expect(box.read('a/dag-run_logs/x.out').length).toBe(MIB + 500);
});

test("a run's limits on bytes and on artifacts are said, and a deletion makes room", async ({ box, mirror }) => {
  for (const name of ['1', '2', '3']) box.write(`a/dag-run_artifacts/${name}`, name.repeat(MIB));
  await mirror.push('artifacts');
  await mirror.pull('artifacts');
  expect(mirror.said).toEqual([expect.stringContaining('2 MiB for one run')]);
  expect(readdirSync(box.path('b/dag-run_artifacts')).filter((name) => name.endsWith('.not-shared.txt'))).toHaveLength(
    1,
  );

  for (const name of ['1', '2', '3']) box.remove(`a/dag-run_artifacts/${name}`);
  await mirror.push('artifacts');
  await mirror.pull('artifacts');
  expect([
    readdirSync(box.path('b/dag-run_artifacts')),
    await mirror.db.selectFrom('file_chunks').select('at').execute(),
  ]).toEqual([[], []]);

  for (const name of ['4', '5', '6', '7', '8']) box.write(`a/dag-run_artifacts/${name}`, name);
  await mirror.push('artifacts');
  expect((await mirror.store.list('k', 'artifacts')).filter(({ kind }) => kind === 'file')).toHaveLength(4);
  expect(mirror.said.at(-1)).toContain('takes 4 of one run');
});

test('a log grows by what is new, and a copy that went its own way is replaced', async ({ box, mirror }) => {
  box.write('a/dag-run_logs/x.out', 'one\n');
  await mirror.push('logs');
  box.write('b/dag-run_logs/x.out', 'one\nlo');
  box.write('a/dag-run_logs/x.out', 'one\ntwo\n');
  await mirror.push('logs');
  await mirror.pull('logs');
  expect(box.read('b/dag-run_logs/x.out')).toBe('one\ntwo\n');
  expect(await mirror.db.selectFrom('file_chunks').select(['at', 'size']).orderBy('at').execute()).toEqual([
    { at: 0, size: 4 },
    { at: 4, size: 4 },
  ]);
});

test("a replaced owner's push is refused", async ({ box, mirror }) => {
  await mirror.db.updateTable('runs').set({ epoch: 2 }).execute();
  box.write('a/dag-run_logs/x.out', 'late');
  await expect(mirror.push('logs')).rejects.toThrow(Conflict);
  expect(await mirror.store.list('k', 'logs')).toEqual([]);
});

test("nothing in the store makes a machine write outside the run's directories", async ({ box, mirror }) => {
  box.write('outside/kept', 'kept');
  box.write('b/dag-run_artifacts/own', '');
  symlinkSync(box.path('outside'), box.path('b/dag-run_artifacts/link'));
  const file = { area: 'artifacts', kind: 'file', version: 'v', size: 0, mode: 0o4755, modifiedAt: 0 };
  const files = [
    ...['../../outside/a', box.path('outside/b'), 'link/c'].map((path) => ({ ...file, path })),
    ...['link/kept', '../../outside/kept'].map((path) => ({ ...file, path, kind: 'removed' })),
    { ...file, area: 'evidence', path: 'trees/0123456789abcdef/config' },
  ];
  await mirror.store.write('k', 1, { holder: 'a', chunks: [], dropped: [], files });
  await mirror.pull('artifacts');
  await mirror.pull('evidence');
  expect([readdirSync(box.path('outside')), readdirSync(box.path('b'))]).toEqual([['kept'], ['dag-run_artifacts']]);
  for (const logDir of [box.path('outside'), '../dag-run_x', '.'])
    expect(placesHere(rootsOf(box, 'b'), 'k', { logDir, logFile: '../x' }, true).logFile).toBe(
      box.path('b/runs/k/logs/x'),
    );
});
