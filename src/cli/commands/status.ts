import { readView } from '../../services/runs/read-view.ts';
import { isViewCached } from '../../services/runs/view-cache.ts';
import type { Invocation } from '../invocation.ts';
import { printJson } from '../print/output.ts';
import { showRun, withHolds } from '../show-run.ts';
import { targetRun } from '../workflow-argument.ts';

export async function status(call: Invocation): Promise<void> {
  const engine = await call.openToRead();
  const row = await targetRun(call, engine);
  const show = async (): Promise<void> => {
    if (call.flags.has('json')) printJson(await withHolds(engine, row, await readView(engine, row)));
    else await showRun(call, engine, row);
  };
  await (isViewCached(row) ? withoutOptimiser(show) : show());
}

/** V8 would start to optimise the loops over so many steps, too late to help, and the exit would wait for it. */
async function withoutOptimiser(work: () => Promise<void>): Promise<void> {
  const { setFlagsFromString } = await import('node:v8');
  setFlagsFromString('--no-opt');
  await work();
  // A code cache is valid only under the flags that it was saved with.
  setFlagsFromString('--opt');
}
