import { latestChildren, type StepNode } from '../../run/node.ts';
import type { RunState } from '../../run/state.ts';
import type { Outcome, StepOutcome } from '../../testing/compare.ts';
import type { CaseRun } from './case-run.ts';
import { type Execution, nodeIdOf } from './case-script.ts';

interface Place {
  readonly state: RunState;
  readonly node: StepNode;
}

/** What a finished case did. Its streams can be read for as long as its directory is there. */
export function outcomeOf({ script, notifications, files }: CaseRun, root: RunState): Outcome {
  const hasKey =
    (key: string) =>
    (place: Place): boolean =>
      script.keyOf(place.state, place.node) === key;
  const all = [...script.runs.values()].flatMap((state) => [...state.nodes.values()].map((node) => ({ state, node })));
  const latest = latestPlaces(root, script.runs);
  const stepOutcome = (place: Place | undefined, executions: readonly Execution[]): StepOutcome => {
    const last = executions.at(-1);
    return {
      status: place?.node.status ?? 'not_started',
      attempts: executions.length,
      outputs: place?.node.pass.published?.outputs ?? {},
      stream: last && ((name): string => files.read(last.logs[name])?.toString() ?? ''),
      call: last?.call,
      prompt: place && (script.prompts.get(nodeIdOf(place)) ?? place.node.rounds.at(-1)?.prompt),
    };
  };
  return {
    status: root.status,
    attempts: 1 + root.autoRetryCount,
    notifications,
    step: (key): StepOutcome => stepOutcome(all.findLast(hasKey(key)), script.executions.get(key) ?? []),
    items: (key): StepOutcome[] =>
      latest.filter(hasKey(key)).map((place) => {
        const id = nodeIdOf(place);
        return stepOutcome(place, script.executions.get(key)?.filter(({ node }) => node === id) ?? []);
      }),
  };
}

/** The run's steps, and those in every item and child of their last passes. */
function latestPlaces(state: RunState | undefined, runs: ReadonlyMap<string, RunState>): Place[] {
  if (!state) return [];
  const withInner = (node: StepNode): Place[] => [
    { state, node },
    ...(node.pass.loop?.items ?? []).flatMap(({ nodes }) => [...nodes.values()].flatMap(withInner)),
    ...latestChildren(node).flatMap(({ key }) => latestPlaces(runs.get(key), runs)),
  ];
  return [...state.nodes.values()].filter(({ graph }) => !graph.item).flatMap(withInner);
}
