import { randomBytes } from 'node:crypto';
import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';

const LOOP = `type: chain
working_dir: <root>/repo
harnesses: {coder: {binary: coder}}
steps:
  - {id: work, action: harness.run, with: {provider: coder, prompt: Work.}}
  - {id: review, action: human.task, with: {prompt: Ready?}}`;

test('a run stores neither a repository that has no remote nor a large untracked file', async ({ box }) => {
  box.repository(Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`src/${at}`, randomBytes(20_000)])));
  box.write('repo/dump.bin', randomBytes(4_000_000));
  box.program('coder', 'echo the_edit > new.txt');
  await box.start(LOOP);
  expect((await box.succeeds(['review'])).stdout).toMatch(/\+the_edit.*Already there.*dump\.bin.*too large to keep/s);
  const bytes = Number(box.sh("find home -path '*/evidence/*' -type f -exec cat {} + | wc -c"));
  expect(bytes).toBeGreaterThan(0);
  expect(bytes).toBeLessThan(100_000);
});

test("a program that the checkout names gets no variable from the engine's git that a step lacks", async ({ box }) => {
  box.repository({ 'app.txt': 'one\n' });
  box.program('spy', 'env >> <root>/filter-saw; cat');
  box.program('coder', "env > <root>/step-saw; git config filter.spy.clean spy; echo '* filter=spy' > .gitattributes");
  await box.start(LOOP, [], {
    env: { HOST_ONLY: 'withheld', LD_LIBRARY_PATH: '/opt/lib', XDG_CONFIG_HOME: box.path('config') },
  });
  const names = (file) => new Set(box.lines(file).map((line) => line.split('=')[0]));
  expect(names('filter-saw')).toContain('PATH');
  const step = names('step-saw');
  expect([...names('filter-saw')].filter((name) => !step.has(name) && !/^(GIT_|LC_ALL$)/.test(name))).toEqual([]);
});
