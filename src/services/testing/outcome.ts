import { latestChildren, type StepNode } from '../../run/node.ts';
import type { RunState } from '../../run/state.ts';
import type { Outcome, StepOutcome } from '../../testing/compare.ts';
import type { CaseRun } from './case-run.ts';
import { type Execution, nodeIdOf } from './case-script.ts';

interface StepInRun {
  readonly state: RunState;
  readonly node: StepNode;
}

/** What a finished case did. Its streams can be read for as long as its directory is there. */
export function outcomeOf({ script, notifications, files }: CaseRun, root: RunState): Outcome {
  const hasKey =
    (key: string) =>
    (step: StepInRun): boolean =>
      script.keyOf(step.state, step.node) === key;
  const all = [...script.runs.values()].flatMap((state) => [...state.nodes.values()].map((node) => ({ state, node })));
  const latest = latestSteps(root, script.runs);
  const stepOutcome = (step: StepInRun | undefined, executions: readonly Execution[]): StepOutcome => {
    const last = executions.at(-1);
    return {
      status: step?.node.status ?? 'not_started',
      attempts: executions.length,
      outputs: step?.node.pass.published?.outputs ?? {},
      stream: last && ((name): string => files.read(last.logs[name])?.toString() ?? ''),
      call: last?.call,
      prompt: step && (script.prompts.get(nodeIdOf(step)) ?? step.node.rounds.at(-1)?.prompt),
    };
  };
  return {
    status: root.status,
    attempts: 1 + root.autoRetryCount,
    notifications,
    step: (key): StepOutcome => stepOutcome(all.findLast(hasKey(key)), script.executions.get(key) ?? []),
    items: (key): StepOutcome[] =>
      latest.filter(hasKey(key)).map((step) => {
        const id = nodeIdOf(step);
        return stepOutcome(step, script.executions.get(key)?.filter(({ node }) => node === id) ?? []);
      }),
  };
}

/** The run's steps, and those in every item and child of their last passes. */
function latestSteps(state: RunState | undefined, runs: ReadonlyMap<string, RunState>): StepInRun[] {
  if (!state) return [];
  const withInner = (node: StepNode): StepInRun[] => [
    { state, node },
    ...(node.pass.loop?.items ?? []).flatMap(({ nodes }) => [...nodes.values()].flatMap(withInner)),
    ...latestChildren(node).flatMap(({ key }) => latestSteps(runs.get(key), runs)),
  ];
  return [...state.nodes.values()].filter(({ graph }) => !graph.item).flatMap(withInner);
}
