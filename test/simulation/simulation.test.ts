import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { buildWorker } from './run-worker.ts';

const patient = { timeout: 300_000 };
let worker: Awaited<ReturnType<typeof buildWorker>>;

beforeAll(async () => {
  worker = await buildWorker();
});
afterAll(() => worker.remove());

test('the guarantees hold under random faults, and under a crash at every commit', patient, async () => {
  const { failures, totals } = await worker.run({ seeds: [0, 200], sweeps: [0, 1] });
  expect(failures).toEqual([]);
  for (const what of ['faults', 'launches', 'decisions']) expect(totals[what], what).toBeGreaterThan(200);
});

test('a seed plays out alike, whatever came before it', patient, async () => {
  const { stories } = await worker.run({ names: ['5', '6', '7', '5', '7', '6'], tellsStories: true });
  const [five, six, seven, ...again] = stories.map((story) => story.replace(/\b\w{22}\b/g, 'ID'));
  expect(again).toEqual([five, seven, six]);
});

// Each row is a problem, and the file, the right text and the wrong text that must bring it about.
test.for([
  ['an attempt ran twice', 'steps/work.ts', 'if (launcher)', 'if (false)'],
  [
    'an acknowledged decision is lost',
    'journal/journal.ts',
    '!(await this.isStored(first))',
    "!first.events[0].includes('task.')",
  ],
  [
    'a decision is stored twice',
    'requests/decide.ts',
    'journal.stage(fact);',
    '[1, 2].map(() => journal.stage(fact));',
  ],
  [
    'nobody made a decision',
    'run/decisions.ts',
    'node: node.id, actor: request.actor, input, published',
    'node: node.id, actor: {}, input, published',
  ],
  [
    'bypassed',
    'run/readiness.ts',
    '!isSettled(dependency.status)',
    "!isSettled(dependency.status) && dependency.status !== 'waiting'",
  ],
  ['neither ended nor waited', 'requests/lineage.ts', "root.stage({ type: 'run.queued' });", ''],
  ['it is left waiting', 'children/run-child.ts', 'if (!hasFinished)', 'if (false)'],
  ['it is left running', 'drive/orphans.ts', 'statuses: UNFINISHED', "statuses: ['waiting']"],
  // A child is forgotten before its stop is stored, and then the store goes away.
  ['it is left', 'drive/orphans.ts', 'await racing(', 'unattended.delete(id); await racing('],
  ['is left retrying', 'run/next.ts', 'state.paused.size > 0', 'false'],
  ['and its row', 'store/commit.ts', 'JSON.stringify(summary)', "JSON.stringify(summary).replace('aborted', 'failed')"],
  ['failed with', 'process/adopt.ts', 'isAlive(keeper);', 'false;'],
  [
    'failed, and is recorded as succeeded',
    'steps/work.ts',
    ': adopted;',
    ': { ...adopted, exitCode: 0, error: undefined };',
  ],
  ['never ran', 'steps/work.ts', 'this.prepare();', "if (mayHaveStarted) return failedLaunch('exited', 'lost');"],
  [
    'ran beside itself',
    'process/adopt.ts',
    'if (!wasAlive) {',
    "if (wasAlive) return failedLaunch('exited', 'lost'); else {",
  ],
  ['a command outlived its run', 'process/adopt.ts', 'await endProcesses(entry?.process, sought.mark, KILL);', ''],
  ['a process that is no step was signalled', 'process/end-processes.ts', 'leader && isAlive(leader)', 'leader'],
])('with the engine broken on purpose, the checks find: %s', patient, async ([sought, file, right, wrong]) => {
  const load = ({ path }) => {
    const source = readFileSync(path, 'utf8');
    expect(source, 'the code to break has changed').toContain(right);
    return { loader: 'ts', contents: source.replace(right, wrong) };
  };
  const filter = new RegExp(`/${file}$`);
  const broken = await buildWorker([{ name: 'break', setup: (build) => build.onLoad({ filter }, load) }]);
  const { failures } = await broken.run({ seeds: [0, 1000], sought }).finally(broken.remove);
  expect(failures.flatMap((failure) => failure.problems).join('\n')).toContain(sought);
});
