import { parseBudget } from '../../run/budget.ts';
import { findRun, runById } from '../../services/runs/read-runs.ts';
import { retryRun } from '../../services/runs/retry.ts';
import { Failure } from '../../values/failure.ts';
import { runLabel, shortName } from '../../workflow/full-name.ts';
import { runInForeground } from '../foreground.ts';
import type { Invocation } from '../invocation.ts';
import { targetName } from '../workflow-argument.ts';

export function retry(call: Invocation): Promise<number> {
  const { flags, actor } = call;
  const step = flags.text('step');
  const budget = flags.has('budget') ? parseBudget(flags.all('budget')) : undefined;
  for (const flag of ['downstream', ...(budget ? [] : ['sub-run-id']), 'bypass-preconditions']) {
    if (flags.has(flag) && step === undefined) throw new Failure(`--${flag} requires --step`);
  }
  const id = flags.required('run-id');
  return runInForeground(call, async (engine) => {
    const name = await targetName(call, engine, id);
    if (!(await runById(engine, name, id))) {
      throw new Failure(`failed to find the record for dag-run ID ${id} of DAG "${shortName(name)}"`);
    }
    const row = await findRun(engine, { name, id, childId: flags.text('sub-run-id') });
    const scope = { step, downstream: flags.has('downstream'), bypassPreconditions: flags.has('bypass-preconditions') };
    const retried = await retryRun(engine, row, { ...scope, budget, actor });
    if (retried !== 'queued') return retried;
    call.log('info', `Enqueued retry of dag-run ${runLabel({ name, id })}`);
    return undefined;
  });
}
