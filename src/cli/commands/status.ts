import { readView } from '../../services/runs/read-view.ts';
import { isViewCached } from '../../services/runs/view-cache.ts';
import type { Invocation } from '../invocation.ts';
import { printJson } from '../print/output.ts';
import { showRun, withHolds } from '../show-run.ts';
import { targetRun } from '../workflow-argument.ts';

export async function status(call: Invocation): Promise<void> {
  const engine = await call.openToRead();
  const row = await targetRun(call, engine);
  // V8 would start to optimise the loops over so many steps, too late to help, and the exit would wait for it.
  if (isViewCached(row)) call.program.stopOptimising?.();
  if (call.flags.has('json')) printJson(await withHolds(engine, row, await readView(engine, row)));
  else await showRun(call, engine, row);
}
