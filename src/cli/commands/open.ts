import { openWorkspace } from '../../services/runs/open-workspace.ts';
import type { Invocation } from '../invocation.ts';
import { print, printError } from '../print/output.ts';
import { targetRun } from '../workflow-argument.ts';

export async function open(call: Invocation): Promise<void> {
  const engine = await call.openEngine();
  const row = await targetRun(call, engine);
  const { path, notices } = await openWorkspace(engine, row, new AbortController().signal);
  for (const notice of notices) printError(`Note: ${notice}`);
  print(path);
}
