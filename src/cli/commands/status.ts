import { findRun } from '../../services/runs/read-runs.ts';
import { isViewCached } from '../../services/runs/read-view.ts';
import type { Invocation } from '../invocation.ts';
import { printJson } from '../print/output.ts';
import { shownView, showRun } from '../show-run.ts';
import { chosenIds, targetWorkflow } from '../workflow-argument.ts';

export async function status(call: Invocation): Promise<void> {
  const ids = chosenIds(call);
  const engine = await call.openEngine();
  const row = await findRun(engine, { ...targetWorkflow(call), ...ids });
  // V8 would start to optimise the loops over so many steps, too late to help, and the exit would wait for it.
  if (isViewCached(row)) (await import('node:v8')).setFlagsFromString('--no-opt');
  if (call.flags.has('json')) printJson(await shownView(engine, row));
  else await showRun(call, engine, row);
}
