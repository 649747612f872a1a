import type { StepNode } from '../../run/node.ts';
import type { RunState } from '../../run/state.ts';
import type { Outcome, StepOutcome } from '../../testing/compare.ts';
import type { CaseRun } from './case-run.ts';

/** What a finished case did. Its streams can be read for as long as its directory is there. */
export function outcomeOf({ script, notifications, files }: CaseRun, root: RunState): Outcome {
  // Where a key has several nodes, as in a loop or a repeated child, the last one stands.
  const nodes = new Map<string, StepNode>();
  for (const state of script.runs.values())
    for (const node of state.nodes.values()) nodes.set(script.keyOf(state, node), node);
  return {
    status: root.status,
    attempts: 1 + root.autoRetryCount,
    notifications,
    step(key): StepOutcome {
      const node = nodes.get(key);
      const executions = script.executions.get(key) ?? [];
      const last = executions.at(-1);
      return {
        status: node?.status ?? 'not_started',
        attempts: executions.length,
        outputs: node?.pass.published?.outputs ?? {},
        stream: last && ((name): string => files.read(last.logs[name])?.toString() ?? ''),
        call: last?.call,
        prompt: script.prompts.get(key) ?? node?.rounds.at(-1)?.prompt,
      };
    },
  };
}
