import { moveRun } from '../../services/runs/move.ts';
import { runLabel } from '../../workflow/full-name.ts';
import type { Invocation } from '../invocation.ts';
import { print } from '../print/output.ts';
import { targetRun } from '../workflow-argument.ts';

export async function move(call: Invocation): Promise<void> {
  const engine = await call.openEngine();
  const row = await targetRun(call, engine);
  const to = call.flags.text('to');
  const left = await moveRun(engine, row, { from: call.flags.text('from'), to, actor: call.actor });
  const where = to === undefined ? 'wherever it may run' : `at ${to}`;
  print(`Run ${runLabel(row)} goes on ${where}. Its files on ${left.join(', ')} were not copied.`);
}
