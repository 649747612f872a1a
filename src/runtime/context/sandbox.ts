import type { Launch } from '../../process/launch.ts';
import { isCodingAgent, type SandboxSpec } from '../../workflow/step.ts';
import { withParentRuns } from './owned-run.ts';
import type { Work } from './work.ts';

const DEFAULTS: SandboxSpec = { write: [], read: [] };

/**
 * The sandbox that holds a launch of this operation, if one does. The step's setting overrides the run's, and a run
 * without one has that of the run above it. A workspace turns it on.
 */
export function sandboxOf(work: Work, launch: Pick<Launch, 'sandbox'> = {}): SandboxSpec | undefined {
  const own = work.operation.node?.step.sandbox;
  if (own === false || !(launch.sandbox ?? (own !== undefined || runsAgentsWork(work)))) return undefined;
  if (typeof own === 'object') return own;
  const settings = withParentRuns(work.run).map(({ journal }) => journal.state.workflow.sandbox);
  const root = settings.find((setting) => setting !== undefined) ?? work.run.environment.workspaceDir !== undefined;
  if (root === true) return settings.find((setting) => typeof setting === 'object') ?? DEFAULTS;
  return root || (own ? DEFAULTS : undefined);
}

/** An agent, the condition that repeats it or the steps around it, and the command that verifies a goal. */
function runsAgentsWork({ operation: { kind, node } }: Work): boolean {
  const body = node?.step.body.kind;
  if (kind === 'attempt') return isCodingAgent(node?.step) || body === 'director';
  return kind === 'check' && (isCodingAgent(node?.step) || body === 'child' || body === 'foreach');
}
