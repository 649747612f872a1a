import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { overStdio, RUN } from '../mcp/client.ts';
import { openCockpit, test } from '../support/browser.ts';
import { startWaiting } from '../support/review-page.ts';

const SECRET = 'hush-9f8e7d6c5b4a';
const NOTHING_CHANGED = /no files changed|the code is the same/i;

/** Runs `setup` in a checkout, and then an agent's script there, up to a review. */
async function upForReview(box, { setup = 'true', agent, listed = '', dir = 'repo' }) {
  box.repository({ 'app.txt': 'one\n', 'b.txt': 'two\n', 'c.txt': 'three\n', 'run.sh': 'echo fine\n' });
  box.sh(`cd repo; ${setup}`);
  box.program('coder', `set -e\n${agent}`);
  box.env.TOKEN = SECRET;
  await startWaiting(
    box,
    `type: chain
working_dir: <root>/${dir}
secrets: [{name: TOKEN, provider: env, key: TOKEN}]
harnesses: {coder: {binary: coder}}
artifacts: {enabled: true}
steps:
  - {id: work, action: harness.run, with: {provider: coder, prompt: Work.}}
  - {id: review, action: human.task, with: {prompt: Ready?, artifacts: [${listed}], push_back: {rewind_to: work}}}`,
  );
}

/** Expects the terminal, MCP, the API and Cockpit each to say all of one list, and none of the other. */
async function expectEverywhere(box, page, said, unsaid, from = 0) {
  const [url, mcp, { stdout }] = await Promise.all([openCockpit(box, page), overStdio(box), box.succeeds(['review'])]);
  const get = async (route) => (await page.request.get(`${url}/api/v1/dag-runs/flow/r/${route}`)).text();
  await page.goto(`${url}/dag-runs/flow/r/actions?from=${from}`);
  await page.locator('[aria-keyshortcuts="Shift+A"]:not([aria-disabled])').waitFor();
  const readers = {
    terminal: () => (from > 0 ? stdout.split('== Commits')[0] : stdout),
    mcp: async () => JSON.stringify(await mcp.read({ target: 'diff', ...RUN, stepName: 'review' })),
    api: async () => (await get('reviews')) + (await get(`reviews/change?step=review&from=${from}&to=${from + 1}`)),
    cockpit: () => page.locator('.review').textContent(),
  };
  for (const [name, read] of Object.entries(readers)) {
    const text = await read();
    for (const each of said) expect.soft(text, name).toMatch(each);
    for (const each of unsaid) expect.soft(text, name).not.toMatch(each);
  }
  return get;
}

test('edits that git itself would not show, and those from before the agent', async ({ box, page }) => {
  box.repository({ 'lib.txt': 'lib\n' }, 'lib');
  await upForReview(box, {
    setup: `git -c protocol.file.allow=always submodule add -q ../lib sub; git commit -qm sub
      git clone -q ../lib nested; echo my_own_note > notes.txt`,
    agent: `git update-index --assume-unchanged app.txt; echo under_assume >> app.txt
      git update-index --skip-worktree b.txt; echo under_skip >> b.txt
      echo in_submodule >> sub/lib.txt; echo in_nested >> nested/lib.txt
      printf 'echo behind_nul\\n# \\000\\n' >> run.sh
      echo in_hook > .git/hooks/pre-push; git config alias.st in_config`,
  });
  const edits = ['under_assume', 'under_skip', 'in_submodule', 'in_nested', 'behind_nul', 'in_hook', 'in_config'];
  const warnings = [
    /hooks or config were changed[^:]*: \.git\/config, \.git\/hooks\/pre-push\./,
    /Already uncommitted[^:]*: notes\.txt\./,
  ];
  await expectEverywhere(box, page, [...edits, ...warnings, 'my_own_note'], [NOTHING_CHANGED]);
});

test('commits, with what only a push would publish, and without what a rebase brought', async ({ box, page }) => {
  await upForReview(box, {
    setup: 'git checkout -qb topic; git worktree add -q ../trunk main',
    agent: `if [ -e ../again ]; then git rebase -q main; echo second_round >> app.txt; exit; fi
      echo key > key.pem; echo unseen >> b.txt; git add .; git commit -qm 'Try it out'
      git revert -n HEAD; echo first_round > new.txt; git add .; git commit -qm 'Tidy up'`,
  });
  box.sh("touch again; cd trunk; echo from_colleague >> c.txt; git commit -qam 'Other work'");
  await box.succeeds(box.decision('push-back', 'review'));
  await box.reaches('waiting');
  const said = [
    'second_round',
    /a push would publish them: b\.txt, key\.pem\./,
    'leaves out 1 commit that came from main',
  ];
  const get = await expectEverywhere(box, page, said, ['from_colleague', 'first_round', 'Other work'], 1);

  const mcp = await overStdio(box);
  for (const whole of [
    (await box.succeeds(['review'])).stdout,
    JSON.stringify(await mcp.read({ target: 'diff', ...RUN, stepName: 'review', query: 'from=0' })),
    (await get('reviews')) + (await get('reviews/change?step=review&from=0&to=2')),
  ]) {
    expect(whole).toMatch(/Tidy up.*Try it out.*first_round/s);
    expect(whole).not.toContain('from_colleague');
  }
  expect(await page.locator('.commits').textContent()).toMatch(/2 commits.*Tidy up.*Try it out/);
});

test.for([
  [
    'a directory that is no checkout',
    { dir: 'plain', setup: 'mkdir ../plain', agent: 'echo x > x' },
    'plain is not a git checkout',
  ],
  [
    'a worktree inside the checkout',
    { setup: 'git worktree add -q inner', agent: 'echo x > inner/x' },
    'their files are not shown: inner.',
  ],
])('%s is named, and nothing is said to be unchanged', async ([, work, warning], { box, page }) => {
  await upForReview(box, work);
  await expectEverywhere(box, page, [warning], [NOTHING_CHANGED]);
});

test('a stored copy that was altered', async ({ box, page }) => {
  await upForReview(box, {
    agent: 'echo the_edit >> app.txt; echo FAILED > $DAG_RUN_ARTIFACTS_DIR/result.txt',
    listed: 'result.txt',
  });
  box.sh(`for copy in $(find home -path '*/evidence/files/*' -o -name '*.pack'); do
    chmod u+w $copy; printf PASSED | dd of=$copy conv=notrunc; done`);
  const reports = [/the change no longer matches its hash/, /result\.txt no longer matches its hash/];
  await expectEverywhere(box, page, reports, ['PASSED', 'the_edit', NOTHING_CHANGED]);
});

test('a secret in the checkout, in a commit and in a listed diff', async ({ box, page }) => {
  await upForReview(box, {
    setup: `echo ${SECRET} > old.txt; git add .; git commit -qm old; echo TOKEN=${SECRET} > local.env`,
    agent: `echo "the_key = $TOKEN" >> app.txt; git diff > $DAG_RUN_ARTIFACTS_DIR/change.diff
      git commit -qam "Use $TOKEN"`,
    listed: 'change.diff',
  });
  const said = [
    'the_key = *******',
    'a push would publish it: app.txt.',
    /A secret is in these files of the checkout[^:]*: app\.txt, local\.env, old\.txt\./,
    /A secret is in these listed files[^:]*: change\.diff\./,
  ];
  const get = await expectEverywhere(box, page, said, [SECRET]);
  for (const round of [0, 1]) {
    const query = `step=review&round=${round}&origin=tree&source=${box.path('repo')}&path=old.txt`;
    expect(await get(`reviews/content?${query}`)).toBe('*******\n');
  }

  // The artifact is the step's own file, which later steps may read.
  expect(box.storedWith(SECRET)).toEqual([expect.stringMatching(/artifacts.*change\.diff$/)]);
  await box.succeeds(['backup', box.path('backup')]);
  const stores = box.sh("find home backup -path '*/trees/*' -name objects").split('\n');
  expect(stores).toHaveLength(2);
  for (const objects of stores) {
    box.remove(`${objects}/info/alternates`);
    const everything = ['--no-replace-objects', 'cat-file', '--batch-all-objects', '--batch'];
    const stored = String(execFileSync('git', ['--git-dir', box.path(objects, '..'), ...everything]));
    expect(stored).toContain('the_key = *******');
    expect(stored).not.toContain(SECRET);
  }
});
