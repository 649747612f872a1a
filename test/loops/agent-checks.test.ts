import { expect } from 'vitest';
import { onTerminal } from '../cli/terminal.ts';
import { eventually, test } from '../support/sandbox.ts';

/** An agent that runs the script for each attempt in turn, and keeps its prompts. */
function scripted(box, name, ...scripts) {
  const cases = scripts.map((script, index) => `${index + 1}) ${script};;`).join('\n');
  box.program(
    name,
    `echo x >> <root>/${name}.count; n=$(($(wc -l < <root>/${name}.count))); printf %s "$*" > <root>/${name}.$n
case $n in\n${cases}\nesac`,
  );
}

const flow = (place, fields, ...after) => `
type: chain
${place}
harnesses: { coder: { binary: coder }, judge: { binary: judge } }
steps:
  - { id: write, action: harness.run, with: { provider: coder, prompt: Make it good. }, ${fields} }
${after.map((step) => `  - ${step}`).join('\n')}`;
const PLAIN = 'working_dir: <root>/repo';
const WORKSPACE = 'workspace: { repo: <root>/repo }\nsandbox: false';
const REVIEW = '{ id: review, action: human.task, with: { prompt: Land?, push_back: { rewind_to: write } } }';
const CRITIC = '{ critic: { provider: judge, prompt: Be strict. } }';

const decide = (box, verb, step, round, ...flags) =>
  box.run(box.decision(verb, step, '--expected-round', String(round), ...flags));
const roundOf = (box, index, number) =>
  eventually(`round ${number}`, async () => {
    const { status, error, steps } = await box.status();
    if (status === 'failed') throw new Error(error);
    return status === 'waiting' && steps[index].task?.rounds[number - 1];
  });
const results = ({ checks }) => checks[0].results.map(({ name, status, before }) => [name, status, before]);

test('a command, protect and a critic each send the work back, and the review shows how they stand', async ({
  box,
}) => {
  box.repository({ 'app.txt': 'bad\n', 'tests/a': 'a\n' });
  box.write('repo/tests/mine', 'uncommitted\n');
  box.program('unit', 'echo x >> <root>/unit.count; grep good app.txt || { echo "not good"; exit 3; }');
  scripted(
    box,
    'coder',
    'echo good > app.txt; rm tests/a',
    'git checkout tests/a; echo so-so > app.txt',
    'echo good > app.txt',
    'echo good2 > app.txt',
  );
  const verdict = (json) => `echo spoilt > tests/a; cat app.txt >> <root>/seen; echo '${JSON.stringify(json)}'`;
  scripted(
    box,
    'judge',
    verdict({ accepted: false, findings: [{ file: './app.txt', line: 1, message: 'Number it.' }] }),
    verdict({ accepted: true, findings: [{ file: 'app.txt', line: 1, message: 'Fine.' }] }),
  );
  await box.start(flow(PLAIN, `checks: [unit, "true", ${CRITIC}], protect: [tests]`, REVIEW));
  const first = await roundOf(box, 1, 1);

  expect(box.read('coder.1')).toMatch(/fails before any change.*\$ unit\nnot good\nexit status 3.*match: tests/s);
  expect(box.read('coder.2')).toContain('must be put back as they were:\ntests/a\n```');
  expect(box.read('coder.3')).toMatch(/It also failed before your first attempt.*not good/s);
  expect(box.read('coder.4')).toContain('- app.txt:1: Number it.');
  expect(box.read('judge.1')).toMatch(/^Be strict.*Make it good.*\n-bad\n\+good\n/s);
  expect(box.read('judge.1')).not.toContain('uncommitted');
  expect([box.read('seen'), box.read('repo/tests/a')]).toEqual(['good\ngood2\n', 'a\n']);
  expect(first.checks[0].tree).toBe(first.evidence.trees[0].tree);
  expect(results(first)).toEqual([
    ['protect', 'passed', undefined],
    ['unit', 'passed', 'failed'],
    ['true', 'passed', 'passed'],
    ['judge', 'passed', undefined],
  ]);
  expect(box.lines('unit.count')).toHaveLength(4);

  const terminal = onTerminal(box, ['review', 'flow:r'], { rows: 80 });
  await terminal.answers('[q] quit: ', 'q\n');
  await terminal.exitCode();
  expect(terminal.text).toMatch(
    /Checks of write on tree \w{12}\n.*✓ unit: passes now; failed before.*\+good2\n\^ judge: Fine\./s,
  );

  // A hand edit is checked before it is shown. A person may edit a protected file.
  box.write('repo/app.txt', 'broken\n');
  box.write('repo/tests/a', 'stricter\n');
  expect((await decide(box, 'complete', 'review', 1)).code).toBe(1);
  const second = await roundOf(box, 1, 2);
  expect(second.checks[0].results).toMatchObject([
    { name: 'protect', status: 'passed' },
    { name: 'unit', status: 'failed', output: 'not good\nexit status 3', tree: second.evidence.trees[0].tree },
    { name: 'true', status: 'passed' },
    { name: 'judge', isStale: true },
  ]);
  scripted(box, 'coder', ':', ':', ':', ':', 'echo good3 > app.txt');
  scripted(box, 'judge', ':', ':', verdict({ accepted: true, findings: [] }));
  await decide(box, 'push-back', 'review', 2, '--input', 'feedback=Mend it');
  expect(results(await roundOf(box, 1, 3)).map(([, status]) => status)).toEqual(Array(4).fill('passed'));
  expect(box.read('coder.5')).toMatch(/feedback: Mend it.*not good/s);
  expect(box.sh('find home -name "critic-*" -o -name "question-*"')).toBe('');
}, 120_000);

test('a stuck agent asks, and a failure that a person accepts holds at a landing on a base that moved', async ({
  box,
}) => {
  box.repository({ 'app.txt': 'one\n' });
  box.program('lint', 'echo "lint is red"; exit 1');
  box.program('unit', 'ls | xargs >> <root>/unit.saw');
  scripted(box, 'coder', 'echo "Tabs or spaces?" > "$REPRISE_QUESTION_FILE"', 'echo two > app.txt', ':', ':');
  await box.start(flow(WORKSPACE, 'checks: [lint, unit], when_stuck: ask', REVIEW, '{ id: land, action: git.land }'));
  expect((await roundOf(box, 0, 1)).prompt).toBe('Stuck: the agent asks: Tabs or spaces?');

  await decide(box, 'push-back', 'write', 1, '--input', 'feedback=Tabs');
  const stuck = await roundOf(box, 0, 2);
  expect(box.read('coder.2')).toMatch(/feedback: Tabs.*Tabs or spaces\?/s);
  expect(stuck.prompt).toBe('Stuck: lint does not pass, and the last 2 attempts changed no file');
  expect(results(stuck)).toEqual([
    ['lint', 'failed', 'failed'],
    ['unit', 'passed', 'passed'],
  ]);

  await decide(box, 'complete', 'write', 2);
  expect(results(await roundOf(box, 1, 1))[0]).toEqual(['lint', 'accepted', 'failed']);
  box.sh('cd repo; echo new > new.txt; git add .; git commit -qm moved');
  await decide(box, 'complete', 'review', 1);
  await box.reaches('succeeded');
  expect(box.sh('cd repo; git show HEAD:app.txt')).toBe('two');
  expect(box.lines('unit.saw').at(-1)).toBe('app.txt new.txt');
  const base = box.sh('git -C repo rev-parse HEAD^');
  expect((await box.status()).workspace.landed.checked).toEqual({ base, passed: ['unit'], accepted: ['lint'] });
  expect((await box.run(['status', 'flow:r'])).stdout).toContain(`checked: on top of ${base.slice(0, 12)}, where unit`);
}, 120_000);

test('runs share a baseline, and a check that cannot start fails the step before the agent runs', async ({ box }) => {
  box.repository({ 'app.txt': 'one\n' });
  box.program('unit', 'echo x >> <root>/unit.count; exit 1');
  scripted(box, 'coder', ':');
  await box.start(flow(PLAIN, 'checks: [unit, no-such-program]'));
  expect((await box.status()).error).toMatch(/the check "no-such-program" cannot start.*not found/s);
  expect(box.exists('coder.count')).toBe(false);

  box.workflow(flow(PLAIN, 'checks: [unit], max_attempts: 1'));
  await box.fails(['start', '--run-id', 'second', 'flow']);
  expect((await box.status('flow', 'second')).error).toContain('unit does not pass after 1 attempt');
  expect(box.lines('unit.count')).toHaveLength(2);
}, 60_000);

test('a hang spends an attempt though the commands pass, and a person may take the work as it is', async ({ box }) => {
  box.repository({ 'app.txt': 'one\n' });
  scripted(box, 'coder', 'echo two >> app.txt; sleep 600', 'echo three >> app.txt; sleep 600');
  await box.start(flow(WORKSPACE, 'checks: ["true"], idle_timeout_sec: 2, max_attempts: 2, when_stuck: ask', REVIEW));
  const stuck = await roundOf(box, 0, 1);
  expect(stuck.prompt).toContain('unfinished after 2 attempts. The agent hung: it printed nothing for 2s');
  expect(results(stuck)).toEqual([
    ['the watch for hangs', 'failed', undefined],
    ['true', 'passed', 'passed'],
  ]);
  expect(box.read('coder.2')).toContain('Your last attempt hung.');

  await decide(box, 'complete', 'write', 1);
  await roundOf(box, 1, 1);
  expect(box.sh('git -C repo show reprise/flow/r:app.txt')).toBe('one\ntwo\nthree');
});
