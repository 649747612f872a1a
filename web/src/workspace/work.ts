import type { RunSummary } from '../../../src/api/schemas/runs.ts';
import { describeWork } from '../../../src/run/views/workspace-view.ts';

/** The commit that a finished run landed, or the branch that holds its work. Empty for any other run. */
export function workOf({ gitWorkspace, finishedAt }: RunSummary): string {
  return gitWorkspace && finishedAt ? describeWork(gitWorkspace) : '';
}
