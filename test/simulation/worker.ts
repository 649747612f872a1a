import { openSimulator } from './simulate.ts';
import { FAULTS } from './world.ts';

/** Plays the simulations that the first argument asks for, and prints a report as JSON. */
async function work({ names = [], seeds: [from, to] = [0, 0], sweeps = [], tellsStories, sought }) {
  const simulate = await openSimulator();
  const report = { totals: { simulations: 0 }, failures: [], stories: [] };
  const play = async (name) => {
    const { problems, counts, story } = await simulate(name, tellsStories);
    for (const [what, count] of Object.entries({ simulations: 1, ...counts }))
      report.totals[what] = (report.totals[what] ?? 0) + count;
    if (problems.length > 0) report.failures.push({ name, problems });
    if (tellsStories) report.stories.push(story.join('\n'));
    return counts;
  };
  for (const name of names) await play(name);
  const isFound = () => sought && report.failures.at(-1)?.problems.join().includes(sought);
  for (let seed = from; seed < to && !isFound(); seed++) await play(String(seed));
  for (const seed of sweeps) {
    const { commits } = await play(`${seed}:0`);
    for (let commit = 1; commit <= commits; commit++)
      for (const fault of FAULTS.slice(0, 3)) await play(`${seed}:${commit}:${fault}`);
  }
  process.stdout.write(JSON.stringify(report), () => process.exit());
}

work(JSON.parse(process.argv[2])).catch((error) => {
  console.error(error);
  process.exit(1);
});
