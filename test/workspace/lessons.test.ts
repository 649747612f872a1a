import { expect } from 'vitest';
import { onTerminal } from '../cli/terminal.ts';
import { test } from '../support/sandbox.ts';
import { serving } from '../support/server.ts';
import { land, review, shop, write } from './shop.ts';

const DIR = '.reprise/lessons';
const UNACCOUNTED = "by no reviewer's decision";

test('lessons from runs side by side land, and reach the agent and the critic of the next run', async ({ box }) => {
  const { flow, start, approve, round, sh } = shop(box, 'echo x >> "$DAG_RUN_ID.txt"', { '.gitignore': '.reprise\n' });
  box.program('judge', `printf '%s\\n' "$*" >> <root>/judged; echo '{"accepted": true, "findings": []}'`);
  const guarded = write.replace('with:', 'protect: [.reprise], checks: ["true"], with:');
  flow([guarded, review, land()]);
  const pushBack = (id, ...flags) =>
    box.succeeds(['human-task', 'push-back', `flow:${id}`, '--step', 'review', ...flags]);
  await Promise.all([start('r'), start('s')]);
  await pushBack('r', '--remember', 'Never round prices.', '--remember', 'Say café, not $(cafe).');
  const terminal = onTerminal(box, ['review', 'flow:s'], { rows: 200 });
  await terminal.answers('[q] quit: ', 'l');
  await terminal.answers('remember?', 'Never round prices.\r\r');
  await terminal.answers('or glob', '\r');
  await terminal.answers('an empty line ends it', '\r');
  expect(await terminal.exitCode()).toBe(0);
  await Promise.all([round(2), round(2, 's')]);
  await pushBack('s', '--from-round', '1', '--remember', 'Keep it short.', '--remember-for', './docs/');
  await round(3, 's');
  const shown = (await box.run(['review', 'flow:s'])).stdout;
  expect(shown).toContain('- Never round prices.\n- For docs: Keep it short.');
  expect(shown).not.toMatch(/^! /m);

  await approve(2);
  await box.reaches('succeeded', 'flow', 'r');
  await approve(3, 's');
  await box.reaches('succeeded', 'flow', 's');
  expect(
    sh(`git ls-files ${DIR}`)
      .replace(/-\w{8}\.md/g, '')
      .split('\n'),
  ).toEqual(['keep-it-short', 'never-round-prices', 'say-cafe-not-cafe'].map((name) => `${DIR}/${name}`));

  box.remove('prompts');
  flow([write.replace('with:', 'checks: [{ critic: { provider: coder, prompt: Judge. } }], with:'), review]);
  box.program('coder', `case "$*" in Judge*) exec judge "$@";; esac; printf '%s\\n' "$*" >> <root>/prompts`);
  await start('next');
  for (const prompt of [box.read('prompts'), box.read('judged')])
    expect(prompt).toContain('- Never round prices.\n- Say café, not $(cafe).\n- For docs: Keep it short.');
});

test("an agent's edit to the lessons is pointed out and changes no prompt, and a lesson is not its work", async ({
  box,
}) => {
  const agent = `[ -e <root>/idle ] && exit 0
mkdir -p <root>/outside; rm -rf .reprise; ln -s <root>/outside .reprise`;
  const { flow, round } = shop(box, agent, {
    [`${DIR}/tests.md`]: '\uFEFFWrite a test.\r\n',
    [`${DIR}/broken.md`]: '---\npath: a\n---\nLost',
    [`${DIR}/README.md`]: 'No lesson',
  });
  flow();
  const { api } = await serving(box);
  const R = '/dag-runs/flow/r';
  const pushBack = (body) => api.send('POST', `${R}/human-tasks/review/push-back`, body);
  const latest = async () => (await api.get(`${R}/reviews`)).reviews[0].rounds.at(-1);
  await api.run('waiting');
  for (const lesson of [{ text: ' ' }, { text: 'x'.repeat(5000) }, { text: 'x', path: 'a' }])
    expect([400, 413]).toContain((await pushBack({ $remember: [lesson] })).status);

  box.write('idle', '');
  box.remove('prompts');
  await pushBack({ feedback: 'Again', $remember: [{ text: 'Be kind.', paths: ['app.txt'] }] });
  await round(2);
  expect(box.read('prompts')).toContain('- For app.txt: Be kind.\n- Write a test.\n\n');
  expect(box.sh('ls outside')).toBe('');
  const { lessons, warnings } = await latest();
  expect(lessons.given.map(({ text }) => text)).toEqual(['Write a test.', 'Be kind.']);
  expect(lessons.leftOut).toEqual([{ file: `${DIR}/broken.md`, reason: expect.stringContaining('"path"') }]);
  expect(warnings).toEqual([expect.stringMatching(`${UNACCOUNTED}.*tests.md`)]);
  expect(warnings[0]).not.toContain('be-kind');

  await pushBack({ $remember: [{ text: 'Be quick.' }] });
  await round(3);
  const { attempts } = (await box.status('flow', 'r')).steps[0];
  expect(attempts.at(-1).changes).toEqual({ count: 0, files: [] });

  box.remove('idle');
  await pushBack({});
  await round(4);
  expect((await latest()).warnings[0]).toMatch(/be-kind.*be-quick/);
});

test('a lesson that cannot be kept is refused, and nothing is decided', async ({ box }) => {
  box.workflow(`type: chain\nsteps: [{ id: write, run: "true" }, ${review}]`);
  await box.run(['start', '--run-id', 'r', 'flow']);
  const { stderr } = await box.fails(box.decision('push-back', 'review', '--remember', 'Be kind.'));
  expect(stderr).toContain("the run's own workspace");
  expect((await box.status('flow', 'r')).steps[1].task.rounds).toEqual([
    expect.not.objectContaining({ decision: expect.anything() }),
  ]);
});
