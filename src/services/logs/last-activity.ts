import { statSync } from 'node:fs';
import { fetchFiles } from '../../cluster/files/fetch-files.ts';
import { stepLogs } from '../../run/log-paths.ts';
import type { StepNode } from '../../run/node.ts';
import type { RunState } from '../../run/state.ts';
import type { StepView } from '../../run/views/run-view.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { timeText } from '../../values/time.ts';
import { isCodingAgent } from '../../workflow/step.ts';

/** When the step's coding agent last wrote to a log, or else began. Undefined unless one is at work. */
export function lastActivityOf(state: RunState, node: StepNode): string | undefined {
  const work = agentWork(state, node);
  return work && lastWritten(work.logs, work.startedAt);
}

/** The same for a step's view and those of its loop body. */
export function withLastActivity(step: StepView): StepView {
  const { activity, stdout, stderr, attempts } = step;
  const open = attempts.at(-1);
  if (!open || open.endedAt) return step;
  return {
    ...step,
    items: step.items?.map(({ key, steps }) => ({ key, steps: steps.map(withLastActivity) })),
    lastActivityAt: activity && lastWritten([activity, stdout, stderr], Date.parse(open.startedAt)),
  };
}

function lastWritten(logs: readonly (string | undefined)[], since: number): string {
  const times = logs.map((path) => (path && statSync(path, { throwIfNoEntry: false })?.mtimeMs) || 0);
  return timeText(Math.max(since, ...times));
}

/** On a shared store, call this before `lastActivityOf`. A copy of a log has the time of its original. */
export function fetchAgentLogs(engine: Engine, state: RunState): Promise<void> {
  const logs = [...state.operations.values()].flatMap(({ node }) => (node && agentWork(state, node)?.logs) ?? []);
  return fetchFiles(engine, state, 'logs', logs);
}

function agentWork({ origin }: RunState, node: StepNode): { logs: string[]; startedAt: number } | undefined {
  const attempt = node.attempts.at(-1);
  if (!attempt || attempt.result || node.status !== 'running' || !isCodingAgent(node.step)) return undefined;
  const { activity, stdout, stderr } = stepLogs(origin, node, attempt.logs);
  return { logs: [activity, stdout, stderr], startedAt: attempt.startedAt };
}
