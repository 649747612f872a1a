import { type Json, type JsonObject, textOf } from '../values/json.ts';
import { ASK_USER, SET_TASK_STATUS } from './catalog.ts';
import type { AgentFact } from './facts.ts';
import { MAX_QUESTIONS, maskAndTruncate, type TextLimits } from './limits.ts';
import { describeTails, type LogTails } from './observation.ts';
import { declined, quoted, rejected } from './refusals.ts';
import { type AgentState, goalStatuses, namesOf, type Settlement } from './state.ts';

export function interpretSettlement(state: AgentState, args: JsonObject, textLimits: TextLimits): AgentFact {
  const name = trimmed(args.task);
  if (name === '') return rejected(`${SET_TASK_STATUS} requires a task name`, textLimits);
  const wanted = trimmed(args.status);
  const status = goalStatuses.find((each) => each === wanted);
  if (!status) {
    return rejected(`${quoted(wanted, textLimits)} is not a task status; use ${goalStatuses.join(', ')}`, textLimits);
  }
  const goal = state.goals.get(name);
  if (!goal) {
    return declined(
      `unknown task ${quoted(name, textLimits)}. Declared: ${namesOf([...state.goals.values()])}`,
      textLimits,
    );
  }
  if (goal.status === status) return declined(`task "${name}" is already ${status}`, textLimits);

  const settlement = { goal: name, status, reason: maskAndTruncate(trimmed(args.reason), textLimits) };
  // A skipped goal also lets the run succeed, so skipping must not bypass the check.
  const needsProof = goal.verify && (status === 'completed' || status === 'skipped');
  return needsProof ? { type: 'agent.verifying', ...settlement } : settled(state, settlement, textLimits);
}

/** How a goal's `verify` command ended. It has an error unless it exited with 0. */
export interface Verification extends LogTails {
  readonly error?: string;
}

export function interpretVerification(
  state: AgentState,
  settlement: Settlement,
  verification: Verification,
  textLimits: TextLimits,
): AgentFact {
  if (verification.error === undefined) return settled(state, settlement, textLimits);
  const reason = `task "${settlement.goal}" is not ${settlement.status}, because its check failed: ${verification.error}`;
  return rejected(reason, textLimits, describeTails(verification));
}

/** Returns the question to ask a person, or else a fact that answers the call without asking. */
export function interpretQuestion(
  state: AgentState,
  args: JsonObject,
  rules: TextLimits & { readonly isChildRun: boolean },
): string | AgentFact {
  const question = rules.mask(trimmed(args.question));
  if (question === '') return rejected(`${ASK_USER} requires a question`, rules);
  if (rules.isChildRun) return declined('nobody can be asked in a child run; decide alone, or fail the task', rules);
  const answer = state.answers.get(question);
  if (answer !== undefined) {
    const reason = 'this question was answered before';
    return {
      type: 'agent.declined',
      reason,
      result: maskAndTruncate(`Not asked: ${reason}.\nanswer: ${answer}\n`, rules),
    };
  }
  if ((state.runs.get(ASK_USER) ?? 0) >= MAX_QUESTIONS) {
    return declined(`all ${MAX_QUESTIONS} questions have been asked; decide with what you have`, rules);
  }
  return question;
}

function settled(state: AgentState, settlement: Settlement, textLimits: TextLimits): AgentFact {
  const { goal, status } = settlement;
  const open = [...state.goals.values()].filter((each) => (each.name === goal ? status : each.status) === 'open');
  const remaining = open.length > 0 ? `Still open: ${namesOf(open)}.` : 'No task is open.';
  const result = maskAndTruncate(`Task "${goal}" is now ${status}. ${remaining}`, textLimits);
  return { type: 'agent.settled', ...settlement, result };
}

function trimmed(value: Json | undefined): string {
  return textOf(value ?? '').trim();
}
