import { Definition } from '../../src/runtime/definition/definition.ts';
import { loadSettings } from '../../src/settings/load-settings.ts';
import { brokenGuarantees } from '../support/guarantees.ts';
import { brokenLandings } from './landings.ts';
import { MemoryDatabase } from './memory-database.ts';
import { People } from './people.ts';
import { Random } from './random.ts';
import { Repository } from './repository.ts';
import { randomDocuments, withChecks, workspaceDocuments } from './workflows.ts';
import { CLUSTER_FAULTS, FAULTS, World } from './world.ts';

const LIMITS = { ms: 1_800_000, turns: 200_000 };
/** A part that is broken on purpose often makes a run spin. */
const PLANTED_LIMITS = { ms: 300_000, turns: 10_000 };
const MOST_FAULTS = 12;
const HOME = '/simulated';
/** On one machine, only the death of a keeper may interrupt a step. Between machines, so may the end of a lease. */
const HARMLESS_TO_LEASES = ['lose-answer', 'refuse'];

const variables = new Map(Object.entries({ HOME, PATH: '/usr/bin:/bin', SHELL: '/bin/sh' }));
const settings = loadSettings({ home: HOME }, variables);
let count = 0;

/**
 * `7` has random faults. `7:12:kill-after` has that one alone, at its twelfth commit, and `7:0` has none. With a `w` in
 * front, as in `w7`, the store is shared by several machines with workers. With a `k`, as in `k7` and `wk7`, the
 * run has a workspace.
 */
export async function simulate(name, { tellsStory = false, usesSql = false, planted = {}, scenario }) {
  const [seed, commit, fault] = name.split(':');
  const hasWorkers = seed.startsWith('w');
  const random = new Random(seed, 'faults');
  const hasWorkspace = seed.includes('k');
  // Such a run is long, and its faults must not be used up before it lands.
  const rate = random.pick([0.03, 0.1, 0.3]) / (hasWorkspace ? 3 : 1);
  const kinds = (hasWorkers ? CLUSTER_FAULTS : FAULTS).filter((kind) => kind === 'kill-after' || random.chance(0.6));
  const atRandom = () => (world.faults.length < MOST_FAULTS ? random.maybe(rate, random.pick(kinds)) : undefined);
  const atNumber = (number) => (number === Number(commit) ? fault : undefined);
  const atEvent = (_, changes) =>
    world.faults.length === 0 && changes.some(({ events }) => events.some((text) => scenario.at.test(text)))
      ? scenario.fault
      : undefined;
  const faultAt = scenario ? atEvent : commit ? atNumber : atRandom;
  const host = { settings: { ...settings, databaseUrl: hasWorkers ? 'simulated' : undefined }, variables, cwd: HOME };
  const database = usesSql ? await (await import('./sql-database.ts')).openSqlDatabase() : new MemoryDatabase();
  const world = new World({ seed, host, database, faultAt, scenario, planted, tellsStory });
  if (hasWorkspace) world.repository = new Repository(world, new Random(seed, 'repository'));
  const onCrash = (error) => world.violate(`a process crashed: ${error.stack}`);
  process.on('unhandledRejection', onCrash);

  const drawn = (hasWorkspace ? workspaceDocuments : randomDocuments)(new Random(seed, 'workflow'), hasWorkers);
  const written = scenario?.documents ?? (hasWorkspace ? drawn : withChecks(drawn, new Random(seed, 'checks')));
  const documents = written.map((each) => JSON.stringify(each));
  // The comment keeps an earlier simulation's cached definition from changing the course of this one.
  const files = { '/flow.yaml': `# ${++count}\n${documents.join('\n---\n')}` };
  const people = new People(
    world,
    new Definition({ entry: '/flow.yaml', files, children: {} }).locate(),
    scenario?.stopChance,
  );
  const playing = people.play();
  if (await world.loop.run(playing, planted.sought ? PLANTED_LIMITS : LIMITS)) await playing;
  else world.violate('the run neither ended nor waited for anyone');
  // Node reports a rejection that nobody handled only after a real turn.
  await new Promise(setImmediate);
  process.off('unhandledRejection', onCrash);

  const { commits, faults, launches, trace } = world;
  const mayInterrupt = faults.some((kind) =>
    hasWorkers ? !HARMLESS_TO_LEASES.includes(kind) : kind === 'kill-keeper',
  );
  const { asked, acknowledged, store } = people;
  const ofSteps = launches.filter(({ key }) => !key.includes('.setup-'));
  const facts = { asked, acknowledged, launches: ofSteps, mayInterrupt, idOf: (event) => event.actor?.id };
  const audited = planted.audited?.(store) ?? store;
  const problems = [...world.violations, ...(await brokenGuarantees(audited, [...world.runs.keys()], facts))];
  if (launches.some(({ result, isOutOfReach }) => !result && !isOutOfReach))
    problems.push('a command outlived its run');
  const [key] = world.runs.keys();
  const events = hasWorkspace ? (await store.events(key, 0)).map((text) => JSON.parse(text)) : [];
  if (hasWorkspace) problems.push(...brokenLandings(world.repository, events, written[0]));
  const among = (test) => events.filter(test).length;
  const counts = {
    landings: world.repository?.landed.length ?? 0,
    conflicts: among(({ conflicted }) => conflicted),
    fromRounds: among(({ fromRound }) => fromRound),
    interruptions: among(({ interrupted }) => interrupted),
    commits,
    faults: faults.length,
    launches: launches.length,
    agents: launches.filter(({ isAgent }) => isAgent).length,
    decisions: acknowledged.length,
    ...world.counts,
  };
  return { problems, counts, story: [...documents, ...trace] };
}
