import { join } from 'node:path';
import { numberOf } from '../../../run/best-of.ts';
import type { StepNode } from '../../../run/node.ts';
import type { RunState } from '../../../run/state.ts';
import type { Variables } from '../../../values/scope.ts';
import { layoutOf } from '../../../workspace/private/layout.ts';
import type { OwnedRun } from '../../context/owned-run.ts';

/** Where a candidate's copy of the workspace lies. By its name, it goes whenever the workspace's directory does. */
export function homeOfCopy({ origin }: RunState, candidate: StepNode): string {
  return join(origin.places.dataDir, `workspace.candidate-${numberOf(candidate)}`);
}

/** The run as an operation of this node sees it. For a candidate of `best_of`, its copy stands in for the workspace. */
export function asSeenBy(run: OwnedRun, node: StepNode | undefined): OwnedRun {
  const { scope, workspaceDir } = run.environment;
  if (!node?.copy || !workspaceDir) return run;
  const { checkout } = layoutOf(homeOfCopy(run.journal.state, node));
  // The root's `env` may have been resolved with `${workspace.path}`.
  const moved = (values: Variables): Variables =>
    new Map([...values].map(([name, value]) => [name, value.split(workspaceDir).join(checkout)]));
  const environment = {
    ...run.environment,
    scope: { ...scope, variables: moved(scope.variables), context: moved(scope.context) },
    workingDir: checkout,
    workspaceDir: checkout,
  };
  return { ...run, environment, candidate: node.id };
}
