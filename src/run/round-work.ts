import type { FileChanges } from './evidence.ts';
import { ancestorsOf } from './graph.ts';
import { type AttemptRecord, type Round, type StepNode, withEnclosing } from './node.ts';
import { type Spend, sumSpend } from './spend.ts';
import type { RunState } from './state.ts';

/** What models and coding agents did on the way to one round. */
export interface RoundWork {
  readonly spend?: Spend;
  readonly denials: readonly { readonly step: string; readonly denial: string }[];
  /** Each attempt of a coding agent in a git checkout, oldest first. */
  readonly changes: readonly (FileChanges & { readonly step: string; readonly attempt: number })[];
}

/** The work of the steps up to the task that no earlier round, of this task or of one before it, has covered. */
export function roundWork(state: RunState, task: StepNode, round: Pick<Round, 'operation'>): RoundWork {
  const before = state.workflow.type === 'agent' ? new Set(state.steps.nodes.values()) : ancestorsOf(task).add(task);
  const covered = new Map<StepNode, number>();
  for (const gate of before) {
    const last = gate.rounds.findLast(({ operation }) => operation < round.operation);
    if (!last) continue;
    for (const node of state.workflow.type === 'agent' ? before : ancestorsOf(gate).add(gate)) {
      covered.set(node, Math.max(covered.get(node) ?? 0, last.operation));
    }
  }
  const attemptsOf = (node: StepNode, owner: StepNode): (AttemptRecord & { step: string; attempt: number })[] =>
    node.attempts
      .map((record, index) => ({ ...record, step: node.id, attempt: index + 1 }))
      .filter(({ operation }) => operation > (covered.get(owner) ?? 0) && operation < round.operation);

  const attempts = [...before].flatMap((node) => attemptsOf(node, node));
  const withBodies = [...state.nodes.values()].flatMap((node) => {
    const owner = withEnclosing(node).find((each) => before.has(each));
    return owner ? attemptsOf(node, owner) : [];
  });
  return {
    spend: sumSpend(attempts.map(({ spend }) => spend)),
    denials: attempts.flatMap(({ step, denials = [] }) => denials.map((denial) => ({ step, denial }))),
    changes: withBodies
      .sort((a, b) => a.operation - b.operation)
      .flatMap(({ step, attempt, changes }) => (changes ? { step, attempt, ...changes } : [])),
  };
}
