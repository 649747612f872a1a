import { apply } from './apply.ts';
import { uncheckedBefore } from './binding.ts';
import { reachedLimit } from './budget.ts';
import type { AttemptResult, Fact } from './events.ts';
import { next, wakeTime } from './next.ts';
import { conclude } from './next-step.ts';
import { openRound, type StepNode } from './node.ts';
import type { Halt, Operation, RunState } from './state.ts';

interface Assumptions {
  readonly now: number;
  /** The result to assume for an attempt of the step. */
  readonly resultOf: (node: StepNode) => AttemptResult;
  /** The step that the run's budget refused last time. It is refused again for as long as nothing is left. */
  readonly refused?: Halt['refused'];
}

/**
 * Simulates the run until it rests, as if every condition held, every person approved and no approved checkout had
 * changed. Returns the steps that would run, in order. The state must be a copy that is never stored.
 */
export function forecast(state: RunState, assumptions: Assumptions): StepNode[] {
  const worked = new Set<StepNode>();
  let at = assumptions.now;
  let facts: Fact[] = [{ type: 'run.claimed', attemptId: '', keeper: '' }];
  for (;;) {
    for (const fact of facts) apply(state, { ...fact, at });
    if (state.status !== 'running') break;
    facts = approvals(state);
    if (facts.length === 0) facts = next(state, at);
    if (facts.length > 0) continue;
    const operation = operationToEnd(state);
    if (operation?.node && !operation.cancelled) worked.add(operation.node);
    if (operation) facts = endingOf(state, operation, assumptions);
    else if (wakeTime(state) > at && Number.isFinite(wakeTime(state))) at = wakeTime(state);
    else break;
  }
  const order = (node: StepNode): number => node.pass.logs?.operation ?? 0;
  return [...worked].sort((a, b) => order(a) - order(b));
}

function approvals({ waiting, halt }: RunState): Fact[] {
  const asking = halt ? [] : [...waiting].filter(openRound);
  return asking.map(({ id }) => ({
    type: 'task.completed',
    node: id,
    actor: { name: '', id: '' },
    input: {},
    published: {},
  }));
}

/** A loop's attempt lasts for as long as its body works. */
function operationToEnd({ operations }: RunState): Operation | undefined {
  for (const operation of operations.values()) if (!operation.node?.pass.loop?.tally.active) return operation;
  return undefined;
}

function endingOf(state: RunState, open: Operation, assumptions: Assumptions): Fact[] {
  const { number: operation, kind, node, cancelled } = open;
  switch (kind) {
    case 'preconditions':
      return [{ type: 'preconditions.ended', operation, verdict: cancelled ? 'aborted' : 'met' }];
    case 'round':
      return [{ type: 'round.opened', operation, prompt: '', artifacts: [], evidence: { files: [], trees: [] } }];
    case 'drift-check': {
      const findings = uncheckedBefore(state, node).map((binding) => ({ node: binding.node.id }));
      return [{ type: 'drift-check.ended', operation, findings }];
    }
    case 'snapshot':
      return [{ type: 'snapshot.ended', operation, left: [] }];
    case 'workspace':
      return [{ type: 'workspace.ended', operation }];
    case 'stop':
      return [{ type: 'stop.ended', operation }];
    case 'drive':
      return [{ type: 'drive.ended', operation, status: 'succeeded' }];
    case 'attempt':
    case 'check':
      return endingOfWork(state, open, assumptions);
  }
}

function endingOfWork(state: RunState, open: Operation, { resultOf, refused }: Assumptions): Fact[] {
  const { number: operation, kind, node, cancelled } = open;
  if (!node) throw new Error(`operation ${operation} has no step`);
  const verdict = cancelled ? 'aborted' : 'met';
  if (refused?.node === node.id && !state.halt && reachedLimit(state)) return [{ type: 'run.over-budget', ...refused }];
  const result: AttemptResult = cancelled ? { outcome: 'aborted', exitCode: 1 } : resultOf(node);
  const ended: Fact =
    kind === 'check' ? { type: 'check.ended', operation, verdict } : { type: 'attempt.ended', operation, ...result };
  // How often a step repeats cannot be known, so its loop is taken to end at once.
  return node.step.repeat && !cancelled && result.outcome !== 'waiting' ? [ended, conclude(node, result)] : [ended];
}
