import { expect } from 'vitest';
import { Random } from '../simulation/random.ts';
import { land, review, shop } from '../workspace/shop.ts';
import { Striking, VICTIMS } from './striking.ts';

/** With `KILLS`, further runs are killed at any instant, about so many times in all. */
const KILLS = Number(process.env.KILLS ?? 0);
const KILLS_PER_RUN = 9;
/** About how many instants there are in one of a run's three stages. */
const INSTANTS = 130;

const write =
  '{ id: write, action: harness.run, checks: [instant check && test -e built], with: { provider: coder, prompt: Add. } }';
const agent = `line=$DAG_RUN_ID-\${feedback:-first}; grep -qx $line app.txt || echo $line >> app.txt; instant agent; echo $line > new.txt`;
const setup = "setup: 'echo half > built; instant setup; echo whole > built'";

const trap = (victim, at, skip = 0) => ({ victim, at, skip });

/** The traps for starting a run, for going back to its first round, and for landing it. */
const namedTraps = (via, random) => {
  const [one, other] = via === 'merge' ? ['engine', 'machine'] : ['machine', 'engine'];
  return [
    [
      trap(one, '*read-tree --reset -u*', random.below(8)),
      trap(via === 'merge' ? 'keeper' : other, 'setup'),
      trap(other, 'agent'),
    ],
    [trap(other, '*read-tree --reset -u*', random.below(4)), trap(one, '*pack-objects*'), trap(one, 'check')],
    [
      trap(one, '*merge-tree*', random.below(30)),
      trap(via === 'merge' ? 'keeper' : other, 'check'),
      trap(other, `* ${via} --quiet*`),
      trap(one, '*update-ref -m reprise*'),
    ],
  ];
};

const randomTraps = (random) =>
  Array.from({ length: 3 }, () =>
    Array.from({ length: KILLS_PER_RUN / 3 }, () =>
      trap(random.pick(Object.keys(VICTIMS)), '*', random.below(INSTANTS / 2)),
    ),
  );

export const patient = { timeout: 400_000 + KILLS * 30_000 };

/** Kills a workspace run while it starts, goes back to a round and lands on a moved base. It has to land once. */
export async function killWorkspaceRuns(box, via) {
  const random = new Random(process.env.SEED ?? 1, via);
  const { flow, sh, checkouts, view } = shop(box, agent);
  box.write('my shop/.git/hooks/commit-msg', '#!/bin/sh\ninstant hook', 0o755);
  if (via === 'push') sh('git clone -q --bare . ../remote.git; git remote add origin ../remote.git');
  flow([write, review, land(via)], via === 'push' ? `${setup}, base: origin/main` : setup);
  const striking = await Striking.open(box);
  const runs = Math.ceil(KILLS / 2 / KILLS_PER_RUN);
  const plans = [namedTraps(via, random), ...Array.from({ length: runs }, () => randomTraps(random))];

  for (const [index, [starting, goingBack, landing]] of plans.entries()) {
    const id = `r${index}`;
    const decide = (verb, ...flags) => ['human-task', verb, '--run-id', id, '--step', 'review', ...flags, 'flow'];
    const atRound = (number) => (row) => row.status === 'waiting' && row.openTasks[0].round >= number;
    await striking.play(id, ['start', '--run-id', id, 'flow'], atRound(1), starting);
    await striking.play(
      id,
      decide('push-back', '--from-round', '1', '--input', 'feedback=second'),
      atRound(2),
      goingBack,
    );
    sh(`echo ${id} >> other.txt; git commit -qam moved; ${via === 'push' ? 'git push -q origin main' : ''}`);
    await striking.play(id, decide('complete'), (row) => row.status === 'succeeded', landing);
    await box.settles();

    const story = striking.struck.splice(0);
    if (KILLS) console.log(`${via} ${id}: ${story.join('; ')}`);
    if (index === 0) expect(story).toHaveLength(10);
    if (via === 'push') sh('git pull -q --ff-only origin main');
    expect(
      sh('git log -2 --format=%s; git show --format= --name-only; git status --porcelain; git branch'),
      story,
    ).toBe('Add.\nmoved\napp.txt\nnew.txt\n* main');
    expect(sh(`grep ${id}- app.txt; cat new.txt`), story).toBe(`${id}-first\n${id}-second\n${id}-second`);
    expect((await view(id)).steps[1].task.rounds, story).toHaveLength(2);
    expect(checkouts(), story).toEqual([]);
  }
  expect(box.read('prompts')).not.toMatch(/interrupted|could not land/);
  await striking.store.close();
}
