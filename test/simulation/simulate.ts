import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Definition } from '../../src/engine/definition/definition.ts';
import { loadSettings } from '../../src/settings/load-settings.ts';
import { brokenGuarantees } from '../support/guarantees.ts';
import { openDatabase } from './database.ts';
import { People } from './people.ts';
import { Random } from './random.ts';
import { randomDocuments } from './workflows.ts';
import { FAULTS, World } from './world.ts';

const LIMIT_MS = 600_000;
const MOST_FAULTS = 12;

/** One simulation at a time, in a process that does nothing else: it takes over the clock and the process table. */
export async function openSimulator() {
  const home = mkdtempSync(join(existsSync('/dev/shm') ? '/dev/shm' : tmpdir(), 'reprise-simulation-'));
  process.on('exit', () => rmSync(home, { recursive: true, force: true }));
  const variables = new Map(Object.entries({ HOME: home, PATH: '/usr/bin:/bin', SHELL: '/bin/sh' }));
  const host = { settings: loadSettings({ home }, variables), variables, cwd: home };
  const database = await openDatabase(host.settings.paths);
  let count = 0;
  let world: World;
  process.on('unhandledRejection', (error) => world.violate(`a process crashed: ${error.stack}`));

  /** `7` has random faults. `7:12:kill-after` has that one alone, at its twelfth commit, and `7:0` has none. */
  return async function simulate(name, tellsStory) {
    const [seed, commit, fault] = name.split(':');
    const random = new Random(seed, 'faults');
    const rate = random.pick([0.03, 0.1, 0.3]);
    const kinds = FAULTS.filter((kind) => kind === 'kill-after' || random.chance(0.6));
    const atRandom = () => (world.faults.length < MOST_FAULTS ? random.maybe(rate, random.pick(kinds)) : undefined);
    const faultAt = commit ? (number) => (number === Number(commit) ? fault : undefined) : atRandom;
    world = new World({ seed, host, database, faultAt, tellsStory });

    const documents = randomDocuments(new Random(seed, 'workflow')).map((document) => JSON.stringify(document));
    // The comment keeps an earlier simulation's cached definition from changing the course of this one.
    const files = { '/flow.yaml': `# ${++count}\n${documents.join('\n---\n')}` };
    const people = new People(world, new Definition({ entry: '/flow.yaml', files, children: {} }).locate());
    const playing = people.play();
    if (await world.clock.run(playing, LIMIT_MS)) await playing;
    else world.violate('the run neither ended nor waited for anyone');

    const { launches } = world.machine;
    const hasLostKeeper = world.faults.includes('kill-keeper');
    const facts = { ...people, launches, hasLostKeeper, idOf: (event) => event.actor?.id };
    const problems = [...world.violations, ...(await brokenGuarantees(people.store, database.keys(), facts))];
    if (launches.some(({ result }) => !result)) problems.push('a command outlived its run');
    database.clear();
    const { data, logs } = host.settings.paths;
    for (const dir of [join(data, 'runs'), join(data, 'keepers'), logs]) rmSync(dir, { recursive: true, force: true });
    const { commits, faults, trace } = world;
    const counts = { commits, faults: faults.length, launches: launches.length, decisions: people.acknowledged.length };
    return { problems, counts, story: [...documents, ...trace] };
  };
}
