import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';
import { land, review, shop, write } from './shop.ts';

const checked = (check) => write.replace('id: write', `id: write, checks: [${check}]`);

test("what checks and hooks make is left out, but not a formatter's edit or a file that a hook stages", async ({
  box,
}) => {
  const { flow, start, approve, sh } = shop(box, 'echo agent >> app.txt; echo agent > coverage.txt');
  box.program(
    'unit',
    `echo $$ > coverage.txt; mkdir -p cache; echo $$ > cache/$$
grep -q agent app.txt && sed s/agent/Agent/ app.txt > new && mv new app.txt || grep -q Agent app.txt || echo stale > other.txt`,
  );
  box.write('my shop/.git/hooks/pre-commit', 'echo $$ > hook.log; echo index > INDEX; git add INDEX', 0o755);
  flow([checked('unit'), review, land()]);
  await start();
  expect((await box.run(['review'])).stdout).toMatch(/Made by a check or a hook.*coverage.txt, hook.log\./);
  await approve();
  await box.reaches('succeeded');
  expect(sh('git show --name-only --format=; cat app.txt')).toBe('INDEX\napp.txt\none\nAgent');
});

test('a check that writes each time does not hide that the agent is idle, and leaves no branch', async ({ box }) => {
  const { flow, start, view, sh } = shop(box, ':');
  flow([checked('"echo $$ > coverage.txt; false"')]);
  await start();
  expect((await view()).error).toContain('the last 2 attempts changed no file');
  expect(sh('git branch --list "reprise/*"')).toBe('');
});

test('what the agent makes by running the checks is left out too, also under a shared baseline', async ({ box }) => {
  const { flow, start, sh } = shop(box, 'echo agent >> app.txt; unit');
  box.program('unit', 'echo $$ > coverage.txt; echo same > cache; echo x >> <root>/count');
  flow([checked('unit')]);
  for (const id of ['first', 'second']) {
    await start(id);
    expect(sh(`git diff --name-only main reprise/flow/${id}`)).toBe('app.txt');
  }
  expect(box.lines('count')).toHaveLength(5);
});

test('a file that another step writes during a check is kept', async ({ box }) => {
  const { repo, start, sh } = shop(box);
  const until = (file) => `until test -e ${file}; do sleep 0.05; done`;
  box.workflow(`
type: graph
workspace: { repo: "${repo}" }
sandbox: false
harnesses: { coder: { binary: coder } }
steps:
  - ${checked(`"touch <root>/checking; ${until('docs.txt')}"`)}
  - { id: docs, run: "${until('<root>/checking')}; echo docs > docs.txt; ${until('<root>/prompts')}" }
`);
  await start();
  expect(sh('git show reprise/flow/r:docs.txt')).toBe('docs');
});
