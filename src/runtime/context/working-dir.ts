import type { Files } from '../../process/files.ts';
import type { RunState } from '../../run/state.ts';
import { Failure } from '../../values/failure.ts';
import { isCodingAgent } from '../../workflow/step.ts';
import { withParentRuns } from './owned-run.ts';
import { isScripted } from './script.ts';
import type { Work } from './work.ts';

/**
 * A missing working directory is created for a command, as in Dagu, except in two cases, where this throws. If it
 * existed earlier in the run, git in an empty replacement would find the repository around it. And a coding agent in an
 * empty directory would invent the project.
 */
export function checkWorkingDir(work: Work, cwd: string): void {
  const { run, state, operation } = work;
  const { files } = run.engine;
  if (files.exists(cwd) || isScripted(work)) return;
  for (const each of withParentRuns(run)) {
    const gone = knownDirs(each.journal.state).find((dir) => `${cwd}/`.startsWith(`${dir}/`) && !files.exists(dir));
    if (gone) throw new Failure(`the working directory ${gone} is gone`);
  }
  const step = operation.node?.step;
  if (isCodingAgent(step) && (step?.workingDir || state.workflow.workingDir))
    throw new Failure(`the working directory ${cwd} does not exist`);
}

/** Whether the journal has yet to say that the directory exists. The run's scratch directory is always made again. */
export function isNewDir(files: Files, state: RunState, dir: string, filesystem = state.attempt?.filesystem): boolean {
  const isKnown = state.workingDirs.has(dir) && state.workingDirs.get(dir) === filesystem;
  return !isKnown && dir !== state.origin.places.workDir && files.exists(dir);
}

/** The working directories that the run has seen on its current filesystem. 0.1.0 recorded only those of agents. */
export function knownDirs({ workingDirs, attempt, steps, origin }: RunState): string[] {
  const seen = [...workingDirs].filter(([, filesystem]) => filesystem === attempt?.filesystem).map(([dir]) => dir);
  const ofAgents = attempt?.filesystem
    ? []
    : [...steps.nodes.values()].flatMap(({ agentDirs }) => [...(agentDirs ?? [])]);
  return [...seen, ...ofAgents].filter((dir) => dir !== origin.places.workDir);
}
