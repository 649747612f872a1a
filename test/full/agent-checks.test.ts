import { beforeAll, expect } from 'vitest';
import { expectAccessible, openCockpit, test } from '../support/browser.ts';
import { callTool, refuse, say } from '../support/model-script.ts';
import { besides, shows } from '../support/review-page.ts';
import { eventually } from '../support/sandbox.ts';
import { installClis, installedAgents } from './agent-clis-setup.ts';

beforeAll(installClis, 600_000);

const questionFileIn = ({ text }) => /question to the file (\S+) and stop/.exec(text)[1];
const roundOf = (box, index, number) =>
  eventually(
    `round ${number}`,
    async () => {
      const { status, error, steps } = await box.status();
      if (status === 'failed') throw new Error(error);
      return status === 'waiting' && steps[index].task?.rounds[number - 1];
    },
    120,
  );

test('Claude Code runs its check and asks; Codex is its critic; Cockpit shows the verdict', async ({ box, page }) => {
  const repo = box.repository({ 'app.txt': 'one\nbad\n' });
  box.program('unit', 'echo "${CLAUDECODE:+agent}ran" >> <root>/unit.log; grep -q good app.txt');
  const replies = [];
  const { reported, requests } = await installedAgents(box, (request) => {
    const reply = replies.shift() ?? refuse(400, 'the script has ended');
    return typeof reply === 'function' ? reply(request) : reply;
  });
  const bash = (command) => callTool('Bash', { command });
  replies.push(
    bash('unit --all && true'),
    bash('unit --other'),
    (request) => callTool('Write', { file_path: questionFileIn(request), content: 'Which word?' }),
    say('I asked.'),
  );
  await box.start(`
type: chain
working_dir: <root>/repo
steps:
  - id: write
    action: harness.run
    with: { provider: claude, prompt: Make it good., permission_mode: acceptEdits }
    checks: [unit --all && true, { critic: { provider: codex, prompt: Be strict. } }]
    when_stuck: ask
  - { id: review, action: human.task, with: { prompt: Land? } }`);
  expect((await roundOf(box, 0, 1)).prompt).toBe('Stuck: the agent asks: Which word?');
  expect(box.lines('unit.log')).toEqual(['ran', 'agentran', 'ran']);

  const verdict = (accepted, line, message) =>
    say(JSON.stringify({ accepted, summary: null, findings: [{ file: 'app.txt', line, message }] }));
  replies.push(
    callTool('Write', { file_path: `${repo}/new.txt`, content: 'new\n' }),
    bash('echo "one\ngood" > app.txt'),
    say('Done.'),
    verdict(false, null, 'Remove new.txt.'),
    bash('rm new.txt'),
    say('Removed.'),
    verdict(true, 2, 'Could be <b>better</b>.'),
  );
  await box.succeeds(box.decision('push-back', 'write', '--input', 'feedback=Say good'));
  await roundOf(box, 1, 1);
  expect(requests.at(-2).text).toMatch(/I asked\..*app\.txt: Remove new\.txt\./s);
  expect(requests.at(-1).text).toMatch(/Be strict\..*Make it good\..*Say good.*\+good/s);
  expect((await box.status()).usage).toMatchObject({ ...reported, calls: 5, uncounted: 0 });

  // The browser is outside the model's network.
  box.through = [];
  await page.goto(`${await openCockpit(box, page)}/dag-runs/flow/r/actions`);
  await shows(page.getByRole('region', { name: 'Checks of write' }), 'passes now; failed before');
  expect(await besides(page, 'Could be <b>better</b>.')).toBe('good');
  await expectAccessible(page);
}, 300_000);

test('checks and critics are in the sandbox, and an agent there can ask', async ({ box }) => {
  box.repository({ 'app.txt': 'one\n' });
  box.program('coder', 'echo two >> app.txt; case "$*" in *Yes*) ;; *) echo Sure? > "$REPRISE_QUESTION_FILE";; esac');
  box.program('judge', `touch <root>/critic; grep -q two app.txt && echo '{"accepted": true, "findings": []}'`);
  await box.start(`
type: chain
workspace: { repo: <root>/repo }
harnesses: { coder: { binary: coder }, judge: { binary: judge } }
steps:
  - id: write
    action: harness.run
    with: { provider: coder, prompt: Work. }
    checks:
      - touch <root>/inside || true
      - { run: touch <root>/outside, sandbox: false }
      - critic: { provider: judge, prompt: Look. }
    when_stuck: ask
  - { id: review, action: human.task, with: { prompt: Land? } }`);
  expect((await roundOf(box, 0, 1)).prompt).toContain('Sure?');
  await box.succeeds(box.decision('push-back', 'write', '--input', 'feedback=Yes'));
  await roundOf(box, 1, 1);
  // The commands run again for the round, as the checks of the agent's step.
  box.sh(`rm outside; echo three >> "$(find home -path '*/checkout/app.txt')"`);
  await box.fails(box.decision('complete', 'review'));
  await roundOf(box, 1, 2);
  expect(['inside', 'critic', 'outside'].map((name) => box.exists(name))).toEqual([false, false, true]);
}, 180_000);

test('after a crash, a check of the same files is adopted, and one of other files is not', async ({ box }) => {
  box.repository({ 'app.txt': 'one\n' });
  box.program('coder', 'echo two >> app.txt');
  box.program('unit', 'cat app.txt | xargs >> <root>/saw; until [ -e <root>/go ]; do sleep 0.1; done');
  box.workflow(`
working_dir: <root>/repo
harnesses: { coder: { binary: coder } }
steps: [{ id: write, action: harness.run, with: { provider: coder, prompt: Work. }, checks: [unit], baseline: false }]`);
  for (const [id, saw] of [
    ['same', ['one two']],
    ['edited', ['one two', 'one two mine']],
  ]) {
    box.sh('rm -f go saw; git -C repo checkout -q .');
    const { child, ended } = box.spawn(['start', '--run-id', id, 'flow']);
    await eventually('the check', () => box.lines('saw').length === 1);
    child.kill('SIGKILL');
    await ended;
    if (id === 'edited') box.sh('echo mine >> repo/app.txt');
    const retried = box.succeeds(['retry', '--run-id', id, 'flow']);
    await eventually('the new owner', async () => (await box.status('flow', id)).status === 'running');
    await eventually('its check', () => box.lines('saw').length === saw.length);
    box.write('go', '');
    await retried;
    expect(box.lines('saw')).toEqual(saw);
  }
}, 120_000);

test('a secret, and a check that fails once rebased, go back to the agent', async ({ box }) => {
  box.repository({ 'app.txt': 'one\n' });
  box.program(
    'coder',
    `case "$*" in
*"once rebased"*) cat needs >> app.txt;;
*"hold a secret"*key.txt*) rm key.txt;;
*) echo two >> app.txt; echo "$TOKEN" > key.txt;;
esac`,
  );
  box.workflow(`
type: chain
workspace: { repo: <root>/repo }
sandbox: false
secrets: [{ name: TOKEN, provider: file, key: ${box.write('token', 'made-up-token-value')} }]
harnesses: { coder: { binary: coder } }
steps:
  - id: write
    action: harness.run
    with: { provider: coder, prompt: Work. }
    checks: [test ! -e needs || grep -f needs app.txt]
  - { id: review, action: human.task, with: { prompt: Land? } }
  - { id: land, action: git.land }`);
  await box.succeeds(['start', '--run-id', 'r', 'flow']);
  const [{ attempts }] = (await box.status()).steps;
  expect(attempts.map(({ check }) => check.passed || check.command)).toEqual(['the search for secrets', true]);

  box.sh('cd repo; echo three > needs; git add .; git commit -qm moved');
  await box.succeeds(box.decision('complete', 'review'));
  await roundOf(box, 1, 2);
  await box.succeeds(box.decision('complete', 'review', '--expected-round', '2'));
  await box.reaches('succeeded');
  expect(box.sh('cd repo; git ls-files; cat app.txt')).toBe('app.txt\nneeds\none\ntwo\nthree');
}, 120_000);

test('a retry does not excuse an edit of a protected file, nor a critic that gives no verdict', async ({ box }) => {
  box.repository({ 'pkg/app.txt': 'one\n' });
  box.program('coder', '. <root>/script');
  box.program('judge', 'echo Looks good to me.');
  box.write('script', 'echo weaker > tests/a; exit 1');
  await box.start(`
type: chain
working_dir: <root>/repo/pkg
harnesses: { coder: { binary: coder }, judge: { binary: judge } }
steps:
  - { run: mkdir tests; echo strict > tests/a }
  - action: harness.run
    with: { provider: coder, prompt: Work. }
    checks: [{ critic: { provider: judge, prompt: Look. } }]
    protect: [tests/**]
    max_attempts: 1`);
  const retry = async (script) => {
    box.write('script', script);
    return (await box.fails(['retry', '--run-id', 'r', 'flow'])).stdout;
  };
  expect(await retry(':')).toMatch(/✗ protect: fails.*pkg\/tests\/a/s);
  expect(await retry(':')).toContain('protect does not pass after 1 attempt');
  const last = await retry('echo strict > tests/a');
  expect(last).toContain('the critic (judge) gave no verdict');
}, 120_000);

test('a stuck agent in a child workflow is answered by the printed command, and in Cockpit', async ({ box, page }) => {
  box.program('coder', 'echo x >> <root>/tries');
  const { stdout } = await box.start(`
steps: [{ action: dag.run, with: { dag: child } }]
---
name: child
harnesses: { coder: { binary: coder } }
steps:
  - { action: harness.run, with: { provider: coder, prompt: Work. }, checks: [echo red; false], max_attempts: 1, when_stuck: ask }`);
  const [, printed] = /reprise (human-task push-back .*)/.exec(stdout);
  await box.succeeds(printed.replace("'feedback=<string>'", 'feedback=Again').split(' '));
  await eventually(
    'the second try',
    async () => box.lines('tries').length === 2 && (await box.status()).status === 'waiting',
  );

  await page.goto(`${await openCockpit(box, page)}/dag-runs/flow/r/actions`);
  await shows(page, 'fails; failed before too');
  await page.getByRole('button', { name: /^Complete/ }).click();
  await box.reaches('succeeded');
}, 120_000);
