import { findRun } from '../../engine/requests/find-run.ts';
import { Failure } from '../../values/failure.ts';
import type { Invocation } from '../invocation.ts';
import { printJson } from '../print/output.ts';
import { readView, showRun } from '../show-run.ts';
import { targetName } from '../workflow-argument.ts';

export async function status(call: Invocation): Promise<void> {
  const id = call.flags.text('run-id');
  const childId = call.flags.text('sub-run-id');
  if (childId && !id) throw new Failure('--sub-run-id requires --run-id');
  const engine = await call.openEngine();
  const row = await findRun(engine, { name: targetName(call), id, childId });
  if (call.flags.has('json')) printJson(await readView(engine, row));
  else await showRun(call, engine, row);
}
