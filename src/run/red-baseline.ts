import type { Decision } from './events.ts';
import { type CheckOutcome, isBlocking } from './judgement.ts';
import type { StepNode } from './node.ts';
import type { RunState } from './state.ts';
import { setStatus } from './transitions.ts';

// With `baseline: ask`, a check that fails before any change opens a round on the agent's step, ahead of its first
// attempt. That round shows no work, so its decision approves none.

/** The failures to put to a person, if the step is about to make its first attempt and nobody has decided on them. */
export function failuresToAskAbout({ step, checks, attempts, rounds }: StepNode): CheckOutcome[] {
  if (!step.checks?.asksOnRedBaseline || attempts.length > 0 || rounds.some(({ decision }) => decision)) return [];
  return checks?.baseline?.outcomes.filter(isBlocking) ?? [];
}

export function baselinePrompt(failures: readonly CheckOutcome[]): string {
  const names = failures.map(({ name }) => name).join(', and ');
  const [fails, them] = failures.length === 1 ? ['fails', 'it'] : ['fail', 'them'];
  return (
    `${names} ${fails} before any change. Request changes to have the agent make ${them} pass, ` +
    `or complete this task to let the work go on and land with ${them} failing.`
  );
}

/** Lets the first attempt begin. Returns false for feedback, which reaches the agent as any push-back does. */
export function applyBaselineDecision(state: RunState, node: StepNode, decision: Decision): boolean {
  if (decision.type === 'task.pushed-back' && Object.values(decision.input).some(Boolean)) return false;
  if (decision.type === 'task.completed')
    for (const { name } of node.checks?.baseline?.outcomes.filter(isBlocking) ?? []) node.checks?.accepted.add(name);
  node.pass.stage = { is: 'checked', verdict: 'met' };
  setStatus(state, node, 'running');
  state.due.add(node);
  return true;
}
