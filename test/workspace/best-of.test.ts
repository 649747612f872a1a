import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';
import { land, review, shop } from './shop.ts';

// The model's name is what the agent writes, and the check refuses `bad`.
const agent = `case "$*" in
  *'Choose the best'*) echo '{"candidate":2,"reason":"It is shorter."}'; exit;;
  *'Your Verdict'*) echo '{"accepted":true,"findings":[]}'; exit;;
esac
name=$(printf '%s' "$*" | sed -n 's/.*--model \\([a-z]*\\).*/\\1/p')
echo "$name" >> <root>/turns
[ "$name" = slow ] && sleep 60
case "$*" in *'could not land'*) echo resolved > app.txt;; esac
echo "$name" >> app.txt; touch "by-$name"; echo "$name"`;

const write = (models, checks = '') => `{
  id: write, action: harness.run, with: { provider: coder, prompt: Add a line }, output: SAID, max_attempts: 1,
  best_of: [${models.map((model) => `{ model: ${model} }`)}], checks: ['test ! -e by-bad', ${checks}] }`;
const plan = '{ id: plan, action: human.task, with: { prompt: Go? } }';
const tell = '{ id: tell, run: "echo $SAID > <root>/said-$DAG_RUN_ID" }';

test('a reviewer compares the candidates, and only the chosen one goes on and lands', async ({ box }) => {
  const { flow, start, approve, round, sh, checkouts } = shop(box, agent);
  flow([plan, write(['one', 'bad', 'two']), review, tell, land()]);
  await start();
  await box.succeeds(box.decision('complete', 'plan'));
  await round(1);
  expect(checkouts()).toHaveLength(1);
  const { stdout } = await box.run(['review', 'flow:r']);
  expect(stdout).toMatch(/Candidate +1 coder:one +2 coder:bad +3 coder:two\nResult +passed +did not pass +passed/);
  expect(stdout).toMatch(/Candidate 1.*\n one\n\+one\n.*Candidate 2.*\+bad.*Candidate 3.*\n one\n\+two\n/s);

  const refusal = async (...args) => (await box.fails(box.decision('complete', 'review', ...args))).stderr;
  expect(await refusal()).toContain('1 (coder:one), 2 (coder:bad, which did not pass), 3 (coder:two)');
  expect(await refusal('--candidate', '2')).toContain('did not pass');
  expect(await refusal('--candidate', '4')).toContain('no candidate 4');
  box.write(`${checkouts()[0]}/hand.txt`, 'mine');
  expect(await refusal('--candidate', '1')).toContain('hand.txt changed');
  box.remove(`${checkouts()[0]}/hand.txt`);

  await box.succeeds(box.decision('push-back', 'review', '--candidate', '3', '--input', 'feedback=Once more'));
  await round(2);
  expect(box.lines('turns').sort()).toEqual(['bad', 'one', 'two', 'two']);
  expect(box.read('prompts')).toContain('Once more');
  const toLoser = await box.fails(['tell', 'flow:r', '--step', 'write[1]/coder:one', 'Hurry']);
  expect(toLoser.stderr).toContain('its agents are "write[3]/coder:two"');
  sh('echo moved > other.txt; git commit -qam Move');
  await approve(2);
  await box.reaches('succeeded', 'flow', 'r');
  expect(sh('git log -1 --format=%s; cat app.txt; git ls-files')).toBe(
    'Add a line\none\ntwo\ntwo\napp.txt\nby-two\nother.txt',
  );
  expect([box.read('said-r'), checkouts()]).toEqual(['two\n', []]);
  expect(JSON.parse((await box.succeeds(['insights', '--json'])).stdout).byModel).toMatchObject([
    { name: 'bad + one + two', outcomes: { accepted: 1 }, rounds: { mean: 2 }, cost: { usdPerAccepted: null } },
  ]);
});

test('an approval lands the tree that was shown for its candidate, also in a fork', async ({ box }) => {
  const { flow, start, sh } = shop(box, agent);
  flow([write(['one', 'two']), review, tell, land()]);
  await start();
  await box.succeeds(['fork', 'flow:r', '--round', '1', '--run-id', 'f']);
  await box.succeeds(['human-task', 'complete', '--step', 'review', '--candidate', '2', 'flow:f']);
  await box.reaches('succeeded', 'flow', 'f');
  expect([sh('cat app.txt; git ls-files'), box.read('said-f')]).toEqual([
    'one\ntwo\napp.txt\nby-two\nother.txt',
    'two\n',
  ]);
  const again = await box.fails(['human-task', 'complete', '--step', 'review', '--candidate', '1', 'flow:f']);
  expect(again.stderr).toContain('candidate 2 was already chosen');
});

test('a conflict goes back to the chosen agent, and leaves the approval of a plan standing', async ({ box }) => {
  const { flow, start, round, sh } = shop(box, agent);
  flow([plan, write(['one', 'two']), review, land()]);
  await start();
  await box.succeeds(box.decision('complete', 'plan'));
  await round(1);
  sh('echo theirs >> app.txt; git commit -qam Theirs');
  await box.succeeds(box.decision('complete', 'review', '--candidate', '2'));
  await round(2);
  await box.succeeds(box.decision('push-back', 'review', '--from-round', '1'));
  await round(3);
  expect(sh('git show reprise/flow/r:app.txt')).toBe('one\ntwo\ntwo');
  expect(box.lines('turns').sort()).toEqual(['one', 'two', 'two', 'two']);
});

test.for([
  ['the first to pass is taken', ['slow', 'bad', 'two'], ''],
  ['a critic chooses', ['one', 'two'], '{ critic: { provider: coder, prompt: Judge } }'],
])('with no task, %s', async ([, models, critic], { box }) => {
  const { flow, start, sh, view, checkouts } = shop(box, agent);
  flow([write(models, critic), tell, land()]);
  await start();
  expect((await view()).status).toBe('succeeded');
  expect([sh('cat app.txt'), box.read('said-r'), checkouts()]).toEqual(['one\ntwo', 'two\n', []]);
});
