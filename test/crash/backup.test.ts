import { cpSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { expect } from 'vitest';
import { eventually, isRunning, test } from '../support/sandbox.ts';
import { database, expectMessage, held, retry, startHeld } from './support.ts';

test('a backup made while a run goes on is restored at another path', async ({ box }) => {
  box.workflow(
    `type: chain
artifacts: {enabled: true}
steps:
  - {id: draft, run: echo first draft, stdout: {artifact: draft.md}}
  - {id: ask, action: human.task, with: {prompt: Well?, artifacts: [draft.md]}}
  - run: cat "$DAG_RUN_ARTIFACTS_DIR/draft.md" > <root>/shipped`,
    'review',
  );
  await box.succeeds(['start', '--run-id', 'r', 'review']);
  box.write('home/reprise/data/encryption.key', 'key', 0o600);
  const engine = await startHeld(box, `type: chain\nsteps: [{run: echo once >> <root>/tally}, {run: "${held}"}]`);
  await box.succeeds(['backup', 'copy']);
  expectMessage(await box.run(['backup', 'copy']), /exists already/);
  box.write('go', '');
  expect((await engine.ended).code).toBe(0);

  box.remove('home');
  box.env.REPRISE_HOME = box.path('copy');
  expect(statSync(box.path('copy')).mode & 0o077).toBe(0);
  expect(box.read('copy/reprise/data/encryption.key')).toBe('key');
  const [draft, ask] = (await box.status('review')).steps;
  expect(readFileSync(draft.stdout, 'utf8')).toBe('first draft\n');
  const { blob } = ask.task.rounds[0].evidence.files[0];
  expect(readdirSync(box.path('copy'), { recursive: true }).filter((name) => name.endsWith(blob))).toHaveLength(1);
  await box.succeeds(['human-task', 'complete', '--run-id', 'r', '--step', 'ask', 'review']);
  await box.reaches('succeeded', 'review');
  expect(box.read('shipped')).toBe('first draft\n');

  // The copy cannot know how the step that was running ended, and does not run it again unasked.
  expect((await box.fails(retry)).stderr).toContain('interrupted');
  expect(box.lines('tally')).toEqual(['once', 'held']);
  await box.succeeds(retry);
  expect(box.lines('tally')).toEqual(['once', 'held', 'held']);
});

test('stopping a run in a backup leaves alone the same step of the original', async ({ box }) => {
  await box.start(`type: chain
steps:
  - {id: ask, action: human.task, with: {prompt: Well?}}
  - run: echo $$ >> <root>/pids; exec sleep 300`);
  await box.succeeds(['backup', 'copy']);
  const inCopy = { env: { REPRISE_HOME: box.path('copy') } };
  for (const [index, options] of [undefined, inCopy].entries()) {
    await box.succeeds(box.decision('complete', 'ask'), options);
    await eventually('the step to begin', () => box.lines('pids').length > index);
  }
  await box.succeeds(['stop', '--run-id', 'r', 'flow'], inCopy);
  await eventually("the copy's step to end", () => !isRunning(box.lines('pids')[1]));
  expect(isRunning(box.lines('pids')[0])).toBe(true);
});

test('a restored store is never shown from the view of a history that it has lost', async ({ box }) => {
  const many = Array.from({ length: 350 }, (_, index) => `  - {id: s${index}, action: noop}\n`).join('');
  const ask = (id) => `  - {id: ${id}, depends: [], action: human.task, with: {prompt: Well?}}\n`;
  // The secret is missing from here on, so a decision leaves the run in its queue.
  const flow = `type: graph\nsecrets: [{name: TOKEN, provider: env, key: TOKEN}]\nsteps:\n${many}`;
  const next = (id) => `  - {action: noop, depends: [${id}]}\n`;
  await box.start(flow + ['left', 'right'].map((id) => ask(id) + next(id)).join(''), [], { env: { TOKEN: 'hush' } });
  await box.succeeds(['backup', 'copy']);
  const openAfter = async (step) => {
    await box.succeeds(box.decision('complete', step));
    await box.settles();
    const { steps } = await box.reaches('queued');
    return steps.filter(({ task }) => task?.isOpen).map(({ id }) => id);
  };
  expect(await openAfter('left')).toEqual(['right']);
  cpSync(box.path('copy/reprise/data/reprise.db'), box.path(database));
  expect(await openAfter('right')).toEqual(['left']);
});
