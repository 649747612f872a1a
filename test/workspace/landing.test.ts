import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';
import { land, review, shop, write } from './shop.ts';

test('a conflict goes back to the agent, and the next round shows how it was resolved', async ({ box }) => {
  const agent = `if grep -q '<<<' app.txt; then printf 'one\\nuser\\nagent\\n' > app.txt; else echo agent >> app.txt; echo new > new.txt; fi`;
  const { flow, start, approve, round, sh } = shop(box, agent);
  flow();
  await start();
  sh('echo user >> app.txt; echo moved >> other.txt; git commit -qam user');
  await approve();

  expect((await round(2))[0].outdated).toContain('it conflicts with main in app.txt');
  expect(box.read('prompts')).toContain('CONFLICT (content): Merge conflict in app.txt');
  const [sinceApproval] = /Changed since round 1.*?\n\n/s.exec((await box.run(['review'])).stdout);
  expect(sinceApproval.match(/^[+-]\w+/gm)).toEqual(['+user']);
  await approve(2);
  await box.reaches('succeeded');
  expect(sh('git log --format=%s; cat app.txt other.txt new.txt')).toBe(
    'Add a line.\nuser\nstart\none\nuser\nagent\nother\nmoved\nnew',
  );
});

test('it never overwrites an uncommitted edit, and retry lands it', async ({ box }) => {
  const { flow, start, approve, sh } = shop(box);
  flow();
  await start();
  sh('rm app.txt');
  await approve();
  expect((await box.reaches('failed')).error).toMatch(/uncommitted edits in .*my shop: app.txt/);
  expect(sh('git status --porcelain; git rev-list --count main')).toBe('D app.txt\n1');

  sh('git checkout -q app.txt; git checkout -qb elsewhere');
  await box.succeeds(['retry', '--run-id', 'r', 'flow']);
  expect(sh('git show main:app.txt; cat app.txt')).toBe('one\nagent\none');
});

test('runs that are approved together take turns, and each lands once', async ({ box }) => {
  const { flow, start, approve, sh, checkouts } = shop(box, 'echo "$DAG_RUN_ID" > "$DAG_RUN_ID.txt"');
  flow();
  const ids = ['a', 'b', 'c'];
  await Promise.all(ids.map((id) => start(id)));
  await Promise.all(ids.map((id) => approve(1, id)));
  for (const id of ids) await box.reaches('succeeded', 'flow', id);
  expect(sh('git rev-list --count main; cat a.txt b.txt c.txt; git status --porcelain')).toBe('4\na\nb\nc');
  expect(checkouts()).toEqual([]);
});

test("push lands from a shallow clone without the user's own commits, and a protected branch fails once", async ({
  box,
}) => {
  const { flow, start, approve, sh } = shop(box);
  box.sh(`git -C 'my shop' commit -q --allow-empty -m second; git clone -q --bare 'my shop' remote.git; rm -rf 'my shop'
    git clone -q --depth 1 "file://$PWD/remote.git" 'my shop'`);
  sh('echo private > private.txt; git add .; git commit -qm unpushed');
  box.write(
    'remote.git/hooks/pre-receive',
    `#!/bin/sh\necho x >> ${box.path('pushes')}; echo protected; exit 1`,
    0o755,
  );
  flow([write, review, land('push')]);
  await start();
  await approve();
  expect((await box.reaches('failed')).error).toMatch(/protected.*pull request/s);
  expect(box.lines('pushes')).toHaveLength(1);

  box.remove('remote.git/hooks/pre-receive');
  await box.succeeds(['retry', '--run-id', 'r', 'flow']);
  expect(box.sh('cd remote.git; git log --format=%s; git ls-tree --name-only main')).toBe(
    'Add a line.\nsecond\nstart\napp.txt\nother.txt',
  );
});

test('a repository that is named by its URL is fetched, and landed on by a push', async ({ box }) => {
  const { start } = shop(box);
  box.sh("git clone -q --bare 'my shop' remote.git");
  box.workflow(`
type: chain
workspace: { repo: "file://<root>/remote.git" }
sandbox: false
steps: [{ run: echo two >> app.txt }, ${land('push')}]
`);
  expect((await start()).code).toBe(0);
  expect(box.sh('git -C remote.git show main:app.txt')).toBe('one\ntwo');
});

test("the base's hooks judge the commit: a refusal goes to the agent, and a change opens a round", async ({ box }) => {
  const agent = `echo 'exit 0' > hooks/commit-msg; test -e <root>/refused && echo again >> app.txt || echo agent >> app.txt`;
  const { flow, start, approve, round, sh } = shop(box, agent, {
    'hooks/commit-msg': `test -e ${box.path('refused')} || { touch ${box.path('refused')}; echo say more; exit 1; }; echo "Hooked: yes" >> "$1"`,
    'hooks/pre-commit': `#!/bin/sh\n! test -e ${box.path('format')} || echo formatted > other.txt`,
  });
  sh('chmod +x hooks/*; git commit -qam hooks; git config core.hooksPath hooks');
  flow();
  await start();
  await approve();
  expect((await round(2))[0].outdated).toContain('the commit-msg hook failed');
  expect(box.read('prompts')).toContain('say more');

  box.write('format', '');
  await approve(2);
  expect((await round(3))[1].outdated).toContain('the pre-commit hook changed other.txt');
  await approve(3);
  await box.reaches('succeeded');
  expect(sh('git log -1 --format=%B; cat other.txt')).toMatch(/Reprise-Round: 3\nHooked: yes\n+formatted$/);
});

test("an agent's work after the last review is not landed, and stays on the run's branch", async ({ box }) => {
  const { flow, start, approve, sh } = shop(box);
  flow([write, review, write.replace('id: write', 'id: more'), land()]);
  await start();
  await approve();
  expect((await box.reaches('failed')).error).toContain('"more" worked on the change after "review" approved it');
  expect(sh('cat app.txt; git show reprise/flow/r:app.txt')).toBe('one\none\nagent\nagent');
});

const checked = write.replace('with:', "checks: ['git rev-parse HEAD >> <root>/checked'], baseline: false, with:");

test.for([
  ['a foreach', `foreach: { items: [a, b], max_concurrent: 1, steps: [${checked}] }`, 3],
  ['a child', 'action: dag.run, with: { dag: <root>/child.yaml }', 2],
])('a rebased change is checked on its new base, also by the checks inside %s', async ([, fields, count], { box }) => {
  const { flow, start, view, sh } = shop(box);
  const child = `{ sandbox: false, harnesses: { coder: { binary: coder } }, steps: [${checked}] }`;
  box.write('child.yaml', child.replace('<root>', box.root));
  box.write('my shop/.git/hooks/post-commit', `git log -1 --format=%H > ${box.path('committed')}; exit 1`, 0o755);
  const move = `cd '<root>/my shop'; echo moved > other.txt; git commit -qam moved || true`;
  flow([`{ id: outer, ${fields} }`, `{ id: move, run: "${move}" }`, land()]);
  await start();
  expect((await view()).status).toBe('succeeded');
  expect([box.lines('checked').length, box.lines('checked').at(-1)]).toEqual([count, sh('git rev-parse main^')]);
  expect(box.lines('committed')).toEqual([sh('git rev-parse main')]);
});
