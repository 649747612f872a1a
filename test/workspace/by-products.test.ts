import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';
import { land, review, shop, write } from './shop.ts';

const checked = (check) => write.replace('id: write', `id: write, checks: [${check}]`);

test("what checks and hooks make is left out, but not a formatter's edit or a file that a hook stages", async ({
  box,
}) => {
  const { flow, start, approve, round, sh } = shop(box, 'echo agent >> app.txt; echo agent > coverage.txt');
  box.program(
    'unit',
    `echo $$ > coverage.txt; mkdir -p cache; echo $$ > cache/$$
grep -q agent app.txt && sed s/agent/Agent/ app.txt > new && mv new app.txt || grep -q Agent app.txt || echo stale > other.txt`,
  );
  box.write('my shop/.git/hooks/pre-commit', 'echo $$ > hook.log; echo index > INDEX; git add INDEX', 0o755);
  flow([checked('unit'), review, land()]);
  await start();
  expect((await round(1))[0].evidence.problems).toEqual([
    expect.stringMatching(/a check or a hook made cache.*left out/),
  ]);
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
