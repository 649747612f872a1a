import { PLANTED } from './planted.ts';
import { SCENARIOS } from './scenarios.ts';
import { simulate } from './simulate.ts';
import { FAULTS } from './world.ts';

const SEEDS_PER_PLANT = 500;

/** Plays the simulations that a job asks for, and returns a report. */
async function work({ names = [], sweeps = [], plants = [], scenario, ...options }) {
  const report = { totals: { simulations: 0 }, failures: [], stories: [], caught: {} };
  const play = async (name) => {
    const { problems, counts, story } = await simulate(name, { ...options, scenario: SCENARIOS[scenario] });
    for (const [what, count] of Object.entries({ simulations: 1, ...counts }))
      report.totals[what] = (report.totals[what] ?? 0) + count;
    if (problems.length > 0) report.failures.push({ name, problems });
    if (options.tellsStory) report.stories.push(story.join('\n'));
    return counts;
  };
  for (const name of names) await play(name);
  for (const seed of sweeps) {
    const { commits } = await play(`${seed}:0`);
    for (let commit = 1; commit <= commits; commit++)
      for (const fault of FAULTS.slice(0, 3)) await play(`${seed}:${commit}:${fault}`);
  }
  for (const plant of plants) report.caught[plant] = await firstToCatch(PLANTED[plant]);
  return report;
}

async function firstToCatch(planted) {
  for (let seed = 0; seed < SEEDS_PER_PLANT; seed++) {
    const name = `${planted.hasWorkers ? 'w' : ''}${planted.prefix ?? ''}${seed}`;
    const { problems } = await simulate(name, { planted, scenario: SCENARIOS[planted.scenario] });
    const problem = problems.find((each) => each.includes(planted.sought));
    if (problem) return `${name}: ${problem}`;
  }
  return 'no seed';
}

process.on('message', (job) =>
  work(job).then(
    (report) => process.send(report),
    (error) => {
      console.error(error);
      process.exit(1);
    },
  ),
);
