import { isViewCached } from '../../services/runs/read-view.ts';
import type { Invocation } from '../invocation.ts';
import { printJson } from '../print/output.ts';
import { shownView, showRun } from '../show-run.ts';
import { targetRun } from '../workflow-argument.ts';

export async function status(call: Invocation): Promise<void> {
  const engine = await call.openEngine();
  const row = await targetRun(call, engine);
  // V8 would start to optimise the loops over so many steps, too late to help, and the exit would wait for it.
  if (isViewCached(row)) (await import('node:v8')).setFlagsFromString('--no-opt');
  if (call.flags.has('json')) printJson(await shownView(engine, row));
  else await showRun(call, engine, row);
}
