import { findRun } from '../../engine/requests/find-run.ts';
import { isViewKept } from '../../engine/requests/read-view.ts';
import { Failure } from '../../values/failure.ts';
import type { Invocation } from '../invocation.ts';
import { printJson } from '../print/output.ts';
import { shownView, showRun } from '../show-run.ts';
import { targetName } from '../workflow-argument.ts';

export async function status(call: Invocation): Promise<void> {
  const id = call.flags.text('run-id');
  const childId = call.flags.text('sub-run-id');
  if (childId && !id) throw new Failure('--sub-run-id requires --run-id');
  const engine = await call.openEngine();
  const row = await findRun(engine, { name: targetName(call), id, childId });
  // What is left is over before V8's optimiser could pay, and the exit would wait for it.
  if (isViewKept(engine, row)) (await import('node:v8')).setFlagsFromString('--no-opt');
  if (call.flags.has('json')) printJson(await shownView(engine, row));
  else await showRun(call, engine, row);
}
