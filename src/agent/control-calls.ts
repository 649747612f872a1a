import type { Json, JsonObject } from '../values/json.ts';
import { textOf } from '../values/json-text.ts';
import { ASK_USER, SET_TASK_STATUS } from './catalog.ts';
import type { AgentFact } from './facts.ts';
import { type Bounds, bounded, MAX_QUESTIONS } from './limits.ts';
import { describeTails, type Tails } from './observation.ts';
import { declined, quoted, rejected } from './refusals.ts';
import { type AgentState, goalStatuses, namesOf, type Settlement } from './state.ts';

export function judgeSettlement(state: AgentState, args: JsonObject, bounds: Bounds): AgentFact {
  const name = trimmed(args.task);
  if (name === '') return rejected(`${SET_TASK_STATUS} requires a task name`, bounds);
  const wanted = trimmed(args.status);
  const status = goalStatuses.find((each) => each === wanted);
  if (!status) {
    return rejected(`${quoted(wanted, bounds)} is not a task status; use ${goalStatuses.join(', ')}`, bounds);
  }
  const goal = state.goals.get(name);
  if (!goal) {
    return declined(`unknown task ${quoted(name, bounds)}. Declared: ${namesOf([...state.goals.values()])}`, bounds);
  }
  if (goal.status === status) return declined(`task "${name}" is already ${status}`, bounds);

  const settlement = { goal: name, status, reason: bounded(trimmed(args.reason), bounds) };
  // A skipped goal lets the run succeed too, so skipping must be no way around the check.
  const needsProof = goal.verify && (status === 'completed' || status === 'skipped');
  return needsProof ? { type: 'agent.verifying', ...settlement } : settled(state, settlement, bounds);
}

/** How a goal's `verify` command ended. It has an error unless it exited with 0. */
export interface Verification extends Tails {
  readonly error?: string;
}

export function judgeVerification(
  state: AgentState,
  settlement: Settlement,
  verification: Verification,
  bounds: Bounds,
): AgentFact {
  if (verification.error === undefined) return settled(state, settlement, bounds);
  const reason = `task "${settlement.goal}" is not ${settlement.status}, because its check failed: ${verification.error}`;
  return rejected(reason, bounds, describeTails(verification));
}

/** The question to put to a person, or the fact that answers the call without one. */
export function judgeQuestion(
  state: AgentState,
  args: JsonObject,
  rules: Bounds & { readonly isChildRun: boolean },
): string | AgentFact {
  const question = rules.mask(trimmed(args.question));
  if (question === '') return rejected(`${ASK_USER} requires a question`, rules);
  if (rules.isChildRun) return declined('nobody can be asked in a child run; decide alone, or fail the task', rules);
  const answer = state.answers.get(question);
  if (answer !== undefined) {
    const reason = 'this question was answered before';
    return { type: 'agent.declined', reason, result: bounded(`Not asked: ${reason}.\nanswer: ${answer}\n`, rules) };
  }
  if ((state.runs.get(ASK_USER) ?? 0) >= MAX_QUESTIONS) {
    return declined(`all ${MAX_QUESTIONS} questions have been asked; decide with what you have`, rules);
  }
  return question;
}

function settled(state: AgentState, settlement: Settlement, bounds: Bounds): AgentFact {
  const { goal, status } = settlement;
  const open = [...state.goals.values()].filter((each) => (each.name === goal ? status : each.status) === 'open');
  const remaining = open.length > 0 ? `Still open: ${namesOf(open)}.` : 'No task is open.';
  const result = bounded(`Task "${goal}" is now ${status}. ${remaining}`, bounds);
  return { type: 'agent.settled', ...settlement, result };
}

function trimmed(value: Json | undefined): string {
  return textOf(value ?? '').trim();
}
