import { existsSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { readDotenv } from '../../runtime/environment/dotenv.ts';
import { readContent } from '../../services/review/read-content.ts';
import { task } from '../../services/review/task.fixture.ts';
import { evidenceWarnings } from '../../services/review/warnings.ts';
import { changesSinceBefore, noteTreeBefore } from './changed-files.ts';
import { checkoutDrift } from './checkout-drift.ts';

const SECRET = 'made-up-9f8e7d6c5b4a';
const secrets = new Map([['TOKEN', SECRET]]);
const { signal } = new AbortController();

/** Every object that the evidence holds itself. */
const stored = (sh) =>
  sh(`cp -R data/evidence copy; for objects in $(find copy -name objects); do
    rm $objects/info/alternates; git init -q --bare empty
    GIT_OBJECT_DIRECTORY=$objects git --git-dir empty cat-file --batch-all-objects --batch; done; rm -rf copy`);

test('a secret is in no stored object and no reply, wherever in the checkout it is', async () => {
  const { round, files, subject, sh, at, dir } = await task(
    { tracked: `key ${SECRET}\n`, a: 'one\n' },
    { secrets, setup: `echo TOKEN=${SECRET} > .env` },
  );
  await noteTreeBefore(`${dir}/attempt-1`, at('app'), signal);
  await round(`echo ${SECRET} > wip; git add wip; git commit -qm wip; echo fine > wip; echo "curl ${SECRET}" >> a`);
  const [{ evidence }] = subject.node.rounds;

  expect(stored(sh)).toContain('curl *******');
  expect(stored(sh)).not.toContain(SECRET);
  expect((await files(0, 1)).a).toMatchObject({
    hunks: [{ lines: [' one', '+curl *******'] }],
    remark: expect.stringContaining('secret'),
  });
  const read = async (path) => text((await readContent(subject, 1, { origin: 'tree', source: at('app'), path })).bytes);
  expect([await read('tracked'), await read('.env')]).toEqual(['key *******\n', 'TOKEN=*******\n']);
  expect(evidenceWarnings(evidence).slice(0, 2)).toEqual([
    expect.stringMatching(/^A secret has been committed.*: wip\.$/),
    expect.stringMatching(/^A secret is in these files.*: \.env, a, tracked\.$/),
  ]);

  expect(await checkoutDrift(dir, evidence.trees[0])).toBeUndefined();
  sh('echo TOKEN=another > app/.env');
  expect((await checkoutDrift(dir, evidence.trees[0])).paths).toEqual(['.env']);
});

test.each([
  ['pa$s-hunter2', 'pa\\$s-hunter2'],
  ['pa$s"hunter2', '"pa\\$s\\"hunter2"'],
])('the secret %s is not stored as its dotenv file escapes it', async (value, written) => {
  const { record, sh, at } = await task({ a: 'one\n' });
  sh(`printf '%s\\n' 'TOKEN=${written}' > app/.env`);
  const { variables } = readDotenv(['.env'], [at('app')]);
  expect(variables.get('TOKEN')).toBe(value);
  const { trees } = await record({ checkouts: [at('app')], secrets: variables });
  expect(stored(sh)).not.toContain('hunter2');
  expect(trees[0].flagged.secret.first).toEqual(['.env']);
});

test('a process that lacks the secret withholds the file that held it', async () => {
  const { record, sh, at } = await task({ a: 'one\n' }, { secrets, setup: `echo ${SECRET} > .env` });
  sh('echo more >> app/.env');
  const { trees } = await record({ checkouts: [at('app')] });
  expect(trees[0].flagged.secret.first).toEqual(['.env']);
  expect(stored(sh)).not.toContain(SECRET);
});

test('a large file that was already there is not stored, and a change to it is still noticed', async () => {
  const { round, files, subject, sh, dir, at } = await task(
    { a: 'one\n' },
    { setup: 'head -c 9000000 /dev/urandom > data.bin' },
  );
  await noteTreeBefore(`${dir}/attempt-1`, at('app'), signal);
  await round('echo two > a');
  expect(Number(sh('du -sk data | cut -f1'))).toBeLessThan(1000);
  expect((await files(0, 1))['data.bin']).toMatchObject({
    origin: 'earlier',
    remark: expect.stringContaining('too large'),
  });

  sh('mv app/data.bin app/moved.bin; echo new > app/b');
  expect(await changesSinceBefore(`${dir}/attempt-1`, signal)).toContainEqual({
    path: 'moved.bin',
    previousPath: 'data.bin',
    change: 'renamed',
  });
  sh('mv app/moved.bin app/data.bin; rm app/b; echo x >> app/data.bin');
  expect((await checkoutDrift(dir, subject.node.rounds[0].evidence.trees[0])).paths).toEqual(['data.bin']);
});

test("a filter that the checkout names does not get the engine's variables", async () => {
  const { round, files, at } = await task({ a: 'one\n' });
  vi.stubEnv('HOST_ONLY', SECRET);
  await round(
    `git config filter.x.clean 'env > ../seen; tr a-z A-Z'; echo 'a filter=x' > .gitattributes; echo two > a`,
  );
  expect((await files(0, 1)).a.hunks[0].lines).toEqual(['-one', '+TWO']);
  expect(readFileSync(at('seen'), 'utf8')).not.toContain(SECRET);
});

test('drift names another branch and a missing checkout, and is right for a tree of 0.1.0', async () => {
  const { round, subject, sh, dir, at } = await task(
    { a: 'one\n', b: 'b\n' },
    { setup: 'git update-index --skip-worktree b; echo local > b' },
  );
  await round('echo two > a; echo new > c');
  const [recorded] = subject.node.rounds[0].evidence.trees;
  const tree = sh('cd app; git add --all; git write-tree');
  const old = { checkout: at('app'), tree, head: recorded.head, base: recorded.base };

  sh('cd app; git commit -qm same; git checkout -qb other');
  expect(await checkoutDrift(dir, old)).toBeUndefined();
  expect(await checkoutDrift(dir, recorded)).toEqual({
    checkout: at('app'),
    tree: recorded.tree,
    paths: [],
    branch: { was: 'main', now: 'other' },
  });
  sh('echo three > app/a');
  expect((await checkoutDrift(dir, old)).paths).toEqual(['a']);
  sh('rm -rf app');
  expect([(await checkoutDrift(dir, recorded)).isGone, existsSync(at('app'))]).toEqual([true, false]);
});
