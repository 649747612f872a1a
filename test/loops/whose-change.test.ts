import { describe, expect } from 'vitest';
import { test } from '../support/sandbox.ts';

const loop = (more = '', dir = 'repo') => `type: chain
working_dir: <root>/${dir}
harnesses: {coder: {binary: coder}}
artifacts: {enabled: true}
${more}
steps:
  - {id: work, action: harness.run, with: {provider: coder, prompt: Work.}}
  - {id: review, action: human.task, with: {prompt: Ready?, artifacts: [notes.txt], push_back: {rewind_to: work}}}`;

/** An agent that runs the next of these scripts each time. */
function agent(box, ...turns) {
  const cases = turns.map((script, at) => `${at + 1}) ${script};;`).join('\n');
  box.program('coder', `echo >> <root>/turns; case $(($(wc -l < <root>/turns))) in\n${cases}\nesac`);
}

async function pushBack(box, env = {}) {
  await box.succeeds(box.decision('push-back', 'review'), { env });
  await box.reaches('waiting');
}

const review = async (box) => (await box.succeeds(['review'])).stdout;

describe('a secret', () => {
  const SECRETS = 'secrets: [{name: TOK, provider: env, key: HOST_TOK}]';
  const [first, second] = [{ HOST_TOK: 'made-up-first-9f8e' }, { HOST_TOK: 'made-up-second-7d6c' }];

  /** The files of the home, and the git objects in it, that hold the first value. */
  const leaks = (box) => [
    ...box.storedWith(first.HOST_TOK).filter((file) => !file.includes('/artifacts/')),
    ...box
      .sh(`cp -R home copy; git init -q --bare empty; for objects in $(find copy -name objects); do
        rm -f $objects/info/alternates; GIT_OBJECT_DIRECTORY=$objects git --git-dir empty cat-file --batch-all-objects --batch
      done; rm -rf copy`)
      .split('\n')
      .filter((line) => line.includes(first.HOST_TOK)),
  ];

  test('stays out of the evidence after its value has changed', async ({ box }) => {
    box.repository({ a: 'one\n' });
    const turn = 'echo $TOK | tee -a cfg >> $DAG_RUN_ARTIFACTS_DIR/notes.txt; echo plain >> a';
    agent(box, turn, turn);
    await box.start(loop(SECRETS), [], { env: first });
    expect(await review(box)).toContain('+*******');
    await pushBack(box, second);
    const shown = await review(box);
    expect(shown).toMatch(/\+plain.*is withheld, because it holds a secret/s);
    expect(shown).toMatch(/could not copy notes.txt: it held a secret/);
    expect([shown.includes('made-up'), leaks(box)]).toEqual([false, []]);
  });

  test('stays out when it changes before the first round', async ({ box }) => {
    box.repository({ a: 'one\n' });
    agent(box, 'echo $TOK > cfg; exit 1', 'echo $TOK >> cfg');
    await box.start(loop(SECRETS), [], { env: first });
    await box.succeeds(['retry', '--run-id', 'r', 'flow'], { env: second });
    const shown = await review(box);
    expect(shown).toMatch(/A secret is in these files.*: cfg\./);
    expect([shown.includes('made-up'), leaks(box)]).toEqual([false, []]);
  });

  test("is masked in a file's name, in later rounds too, and the approval still holds", async ({ box }) => {
    box.repository({ a: 'one\n' });
    box.write(`repo/earlier-${first.HOST_TOK}`, 'mine\n');
    agent(
      box,
      'mkdir -p d/$TOK; echo $TOK > d/$TOK/key-$TOK.txt',
      'sed -i.b s/^/x/ earlier-*; rm *.b; echo more > d/other; echo $TOK > d/$TOK',
    );
    await box.start(loop(SECRETS), [], { env: first });
    const shown = await review(box);
    expect(shown).toMatch(/A secret is in these names.*key-\*{7}\.txt.*\+\+\+ b\/d\/\*{7}\/key-\*{7}\.txt/s);
    expect(shown).toMatch(/Already there.*earlier-\*{7}/s);
    await pushBack(box, second);
    const later = await review(box);
    expect(later).toMatch(/Changed since round 1.*\+\+\+ b\/d\/\*{7} \(2\).*\+\+\+ b\/d\/other.*The whole change/s);
    expect([`${shown}${later}`.includes('made-up'), leaks(box)]).toEqual([false, []]);
    await box.succeeds(box.decision('complete', 'review'), { env: second });
    await box.reaches('succeeded');
  });
});

test('a home stays out of a repository that the run makes around it', async ({ box }) => {
  agent(box, 'git init -q; echo new > a; echo notes > $DAG_RUN_ARTIFACTS_DIR/notes.txt');
  await box.start(loop('', 'home'));
  expect(box.sh('git -C home ls-files --others --exclude-standard')).toBe('a\ndags/flow.yaml');
});

test('an empty working directory that is no checkout is named, unless it is the scratch one', async ({ box }) => {
  box.sh('mkdir empty');
  agent(box, 'echo two > ../app.txt', 'true');
  await box.start(loop('', 'empty'));
  expect(await review(box)).toContain(`${box.path('empty')} is not a git checkout`);
  await box.succeeds(box.decision('complete', 'review'));
  await box.succeeds(['start', box.workflow(loop().replace(/working_dir.*/, ''), 'plan')]);
  expect(await review(box)).not.toContain('is not a git checkout');
});

describe('a commit on the base branch', () => {
  const commit = (name) => `echo ${name} > ${name}; git add .; git commit -qm ${name}`;

  test.for([
    ['in the same checkout', `git checkout -q main; ${commit('theirs')}; git checkout -q topic`],
    ['in another worktree', `git worktree add -q ../other main; cd ../other; ${commit('theirs')}`],
  ])("that somebody made %s during the wait is the base's", async ([, script], { box }) => {
    box.repository({ a: 'one\n' });
    box.sh('git -C repo checkout -qb topic');
    agent(box, commit('own'), 'git merge -q --no-edit main');
    await box.start(loop());
    box.sh(`cd repo; ${script}`);
    await pushBack(box);
    const shown = await review(box);
    expect(shown).toMatch(/leaves out 1 commit that came from main.*\+own/s);
    expect(shown).not.toContain('+theirs');
  });

  test.for([
    ['in the same checkout', `git checkout -q main; ${commit('hidden')}; git checkout -q topic`],
    ['in another worktree', `git worktree add -q ../other main; (cd ../other; ${commit('hidden')})`],
    [
      'on a branch that it has removed',
      `git worktree add -q ../other; (cd ../other; ${commit('hidden')}); git branch -f main other
      git worktree remove ../other; git branch -qD other`,
    ],
  ])('that the agent made %s stays in the change', async ([, script], { box }) => {
    box.repository({ a: 'one\n' });
    box.sh('git -C repo checkout -qb topic');
    agent(box, script, 'git merge -q --no-edit main');
    await box.start(loop());
    await pushBack(box);
    expect(await review(box)).toContain('+hidden');
  });

  test("that another branch landed while the agent worked is the base's", async ({ box }) => {
    box.repository({ a: 'one\n' });
    box.sh('cd repo; git checkout -qb topic; git worktree add -q ../rival');
    agent(box, `(cd ../rival; ${commit('theirs')}; git branch -f main); ${commit('own')}; git rebase -q main`);
    await box.start(loop());
    const shown = await review(box);
    expect(shown).toContain('+own');
    expect(shown).not.toContain('+theirs');
  });
});

test('a file that changed while no agent worked is shown, and named', async ({ box }) => {
  box.repository({ a: 'one\n', old: 'moved\n' });
  agent(box, 'echo two > a; exit 1', 'mv old new');
  await box.start(loop());
  box.write('repo/by-hand', 'mine\n');
  await box.succeeds(['retry', '--run-id', 'r', 'flow']);
  expect(await review(box)).toMatch(/while no agent of this run was at work[^\n]*: by-hand\.\n.*\+mine/s);
});
