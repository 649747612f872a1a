// npm run simulate [-- --count N] [--from SEED] [--sql], or, to see one simulation commit by commit: -- NAME
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { buildWorker, seeds } from './run-worker.ts';

const BATCH = 2000;
/** Every other batch has workers, and one in three a workspace. */
const PREFIXES = ['', 'w', '', 'w', 'k', 'wk'];
/** A sweep of a workflow is about fifty simulations. */
const SEEDS_PER_SWEEP = 200;

const options = {
  count: { type: 'string', default: '100000' },
  from: { type: 'string', default: '0' },
  sql: { type: 'boolean' },
};
const { values, positionals: names } = parseArgs({ options, allowPositionals: true });
const end = Number(values.from) + Number(values.count);
const jobs = names.length > 0 ? [{ names, tellsStory: true }] : [];
for (let from = Number(values.from); names.length === 0 && from < end; from += BATCH) {
  const to = Math.min(from + BATCH, end);
  const batch = seeds(from, to, PREFIXES[jobs.length % PREFIXES.length]);
  jobs.push({ names: batch, sweeps: batch.filter((_, index) => index % SEEDS_PER_SWEEP === 0) });
}

const built = await buildWorker();
const totals = { failures: 0 };
const lanes = Array.from({ length: availableParallelism() }, async () => {
  for (let job = jobs.shift(); job; job = jobs.shift()) {
    // A new process for each batch: Node never frees an `AbortSignal.any` that a dead simulated engine still listens to.
    const worker = built.start();
    const {
      stories,
      failures,
      totals: counts,
    } = await worker.run({ ...job, usesSql: values.sql }).finally(worker.stop);
    for (const story of stories) console.log(story);
    for (const { name, problems } of failures) console.log(`npm run simulate -- ${name}  # ${problems.join('; ')}`);
    for (const [what, count] of Object.entries({ ...counts, failures: failures.length }))
      totals[what] = (totals[what] ?? 0) + count;
    console.log(JSON.stringify(totals));
  }
});
await Promise.all(lanes).finally(built.remove);
process.exitCode = totals.failures > 0 ? 1 : 0;
