import { tellAgent } from '../../services/runs/tell.ts';
import { runLabel } from '../../workflow/full-name.ts';
import type { Invocation } from '../invocation.ts';
import { print } from '../print/output.ts';
import { oneLine } from '../print/safe-text.ts';
import { targetRun } from '../workflow-argument.ts';

export async function tell(call: Invocation): Promise<void> {
  const { flags, actor } = call;
  const engine = await call.openEngine();
  const row = await targetRun(call, engine);
  const told = await tellAgent(engine, row, { text: call.line.args[1] ?? '', step: flags.text('step'), actor });
  if (flags.has('json')) print(JSON.stringify(told));
  else print(oneLine(`Message stored for step "${told.step}" of ${runLabel(row)}. ${told.description}`));
}
