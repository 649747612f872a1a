import { isUsable, workspaceContextOf } from '../../../run/workspace.ts';
import type { OwnedRun } from '../../context/owned-run.ts';
import type { Driver } from '../../driver/driver.ts';

/** The run whose journal holds a workspace. Its descendants work there too, unless they have one of their own. */
export interface WorkspaceOwner {
  readonly run: OwnedRun;
  readonly driver: Driver;
}

/** Undefined if there is no workspace, or it could not be opened. */
export function workspaceOwner({ run, driver }: WorkspaceOwner): WorkspaceOwner | undefined {
  const { state } = run.journal;
  if (state.workflow.workspace) return isUsable(state) ? { run, driver } : undefined;
  return run.caller && workspaceOwner(run.caller);
}

/** Where a step's relative `working_dir` starts. */
export function workingDirOf(user: WorkspaceOwner): string {
  const { environment, journal } = user.run;
  const isLost = environment.workspaceDir !== undefined && !workspaceOwner(user);
  return isLost ? journal.state.origin.places.workDir : environment.workingDir;
}

/** Whether the directory is part of the workspace that this run works in. */
export function isInWorkspace({ environment: { workspaceDir } }: OwnedRun, dir: string): boolean {
  return workspaceDir !== undefined && `${dir}/`.startsWith(`${workspaceDir}/`);
}

export function workspaceContext(user: WorkspaceOwner): [string, string][] {
  const workspace = workspaceOwner(user)?.run.journal.state.workspace;
  return workspace ? workspaceContextOf(workspace) : [];
}
