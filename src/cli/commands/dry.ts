import { viewRun } from '../../run/views/run-view.ts';
import { dryRun } from '../../services/runs/dry-run.ts';
import type { Invocation } from '../invocation.ts';
import { printJson } from '../print/output.ts';
import { printRunTree } from '../print/run-tree.ts';
import { suppliedParams } from '../run-request.ts';
import { loadTargetToRun } from '../workflow-argument.ts';

export async function dry(call: Invocation): Promise<void> {
  const format = call.flags.choice('format', ['text', 'json']);
  const loaded = loadTargetToRun(call);
  const { state, checks, previews } = await dryRun(call.host, { loaded, params: await suppliedParams(call) });
  for (const { step, field, message } of checks) {
    call.log('warn', `Dry run: step may fail on this host: step "${step}", ${field}: ${message}`);
  }
  if (format === 'json') printJson({ checks });
  else if (!call.isQuiet) printRunTree(viewRun(state), { isDry: true, previews });
}
