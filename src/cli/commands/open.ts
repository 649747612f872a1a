import { openWorkspace } from '../../services/runs/open-workspace.ts';
import { findRun } from '../../services/runs/read-runs.ts';
import type { Invocation } from '../invocation.ts';
import { print, printError } from '../print/output.ts';
import { targetName } from '../workflow-argument.ts';

export async function open(call: Invocation): Promise<void> {
  const engine = await call.openEngine();
  const row = await findRun(engine, { name: targetName(call), id: call.flags.required('run-id') });
  const { path, notices } = await openWorkspace(engine, row, new AbortController().signal);
  for (const notice of notices) printError(`Note: ${notice}`);
  print(path);
}
