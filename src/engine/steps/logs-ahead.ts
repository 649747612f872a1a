import type { Operation } from '../../run/state.ts';
import { logsOf } from '../../run/step-context.ts';
import type { OwnedRun } from '../drive/owned-run.ts';

/** The keeper is idle while an intent is being synced, and meanwhile makes the logs that its command will need. */
export function makeLogsAhead({ engine, journal }: OwnedRun, { kind, node }: Operation): void {
  const isCommand = kind === 'attempt' && (node?.step.body.kind === 'run' || node?.step.body.kind === 'exec');
  const logs = isCommand ? logsOf(journal.state, node) : undefined;
  if (logs) engine.keeper.current().touch([logs.stdout, logs.stderr]);
}
