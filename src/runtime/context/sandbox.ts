import type { Launch } from '../../process/launch.ts';
import { isWithin } from '../../process/real-paths.ts';
import { isCodingAgent, type SandboxSpec, type Step } from '../../workflow/step.ts';
import type { OwnedRun } from './owned-run.ts';
import type { Work } from './work.ts';

const DEFAULTS: SandboxSpec = { write: [], read: [] };

/** The sandbox that holds a launch of this operation, if one does. The step's setting overrides the run's. */
export function sandboxOf(work: Work, launch: Pick<Launch, 'sandbox'> = {}): SandboxSpec | undefined {
  const own = work.operation.node?.step.sandbox;
  if (own === false || !(launch.sandbox ?? (own !== undefined || runsAgentsWork(work)))) return undefined;
  if (typeof own === 'object') return own;
  return sandboxOfRun(work.run) || (own ? DEFAULTS : undefined);
}

/** A run with no setting has that of the run above it, on any machine. Failing that, a workspace turns it on. */
export function sandboxOfRun({ journal: { state }, caller }: OwnedRun): SandboxSpec | false | undefined {
  const { sandbox, workspace } = state.workflow;
  if (sandbox === false || typeof sandbox === 'object') return sandbox;
  const above = caller ? sandboxOfRun(caller.run) : state.inheritance?.sandbox;
  return sandbox ? above || DEFAULTS : (above ?? (workspace && DEFAULTS));
}

/**
 * The setting for one of a step's checks. A critic runs on the host even if its agent is in a container, and is then
 * sandboxed unless the workflow says otherwise.
 */
export function sandboxOfCheck(step: Step, index: number, run: OwnedRun): Step['sandbox'] {
  const check = step.checks?.list[index];
  const leavesContainer = check?.kind === 'critic' && step.container !== undefined;
  return check?.sandbox ?? step.sandbox ?? (leavesContainer ? sandboxOfRun(run) !== false : undefined);
}

/** Where the run's sandboxed commands work. A step outside the sandbox comes upon what they left there too. */
export function untrustedDirsOf(work: Work, cwd: string): string[] | undefined {
  const isHeld = sandboxOf(work) !== undefined;
  if (!isHeld && !sandboxOfRun(work.run)) return undefined;
  const { workspaceDir, workingDir } = work.run.environment;
  const { artifactsDir } = work.state.origin.places;
  const root = workspaceDir ?? workingDir;
  const isApart = isHeld && !isWithin(cwd, root);
  return [root, ...(isApart ? [cwd] : []), ...(artifactsDir ? [artifactsDir] : [])];
}

/** An agent, the condition that repeats it or the steps around it, and the command that verifies a goal. */
function runsAgentsWork({ operation: { kind, node } }: Work): boolean {
  const body = node?.step.body.kind;
  if (kind === 'attempt') return isCodingAgent(node?.step) || body === 'director';
  return kind === 'check' && (isCodingAgent(node?.step) || body === 'child' || body === 'foreach');
}
