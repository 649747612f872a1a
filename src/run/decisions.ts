import { Failure, Refusal } from '../values/failure.ts';
import { canonicalJson, type JsonObject, textOf } from '../values/json.ts';
import { byteLength } from '../values/text.ts';
import { timeText } from '../values/time.ts';
import type { Form } from '../workflow/form.ts';
import { answerOutputs, canonicalAnswer, type FormAnswer } from '../workflow/forms/answer.ts';
import { runLabel } from '../workflow/full-name.ts';
import { taskOf } from '../workflow/step.ts';
import type { Actor, Decision } from './events.ts';
import { isApproved, openRound, type StepNode } from './node.ts';
import type { RunState } from './state.ts';
import { isFinished } from './status.ts';
import { revisionOf } from './workspace.ts';

export const MAX_FEEDBACK_BYTES = 16_384;

/** The round that the person reviewed. A decision is refused if another round is open by now. */
interface Expectation {
  readonly iteration?: number;
  readonly round?: number;
}

export interface DecisionRequest {
  readonly answer: FormAnswer;
  readonly actor: Actor;
  readonly expected: Expectation;
}

/**
 * A version token for decisions: it changes whenever a round opens. The attempt's id alone would not do, since a task
 * can be pushed back and reopen within one attempt while another branch runs.
 */
export function attemptMark({ attempt, roundCount }: RunState): string | undefined {
  return attempt && (roundCount === 0 ? attempt.id : `${attempt.id}.${roundCount}`);
}

export function findTask(state: RunState, id: string): StepNode {
  const node = [...state.steps.nodes.values()].find(({ step }) => (step.id ?? step.name) === id);
  if (!node) throw new Refusal('not-found', `human task step ID "${id}" was not found`);
  if (taskOf(node.step)) return node;
  const hint = node.step.approval ? '; it has an approval gate, so use `reprise approval`' : '';
  throw new Refusal('invalid', `step "${id}" is not a human task${hint}`);
}

/** The fact that completes the task. Undefined when the same completion is already stored. */
export function completeTask(state: RunState, node: StepNode, request: DecisionRequest): Decision | undefined {
  const form = taskOf(node.step)?.form;
  const input = checkedAnswer(node, form, request.answer, 'input');
  const limit = state.workflow.maxOutputSize;
  const published = answerOutputs(form, input);
  if (Math.max(byteSize(input), byteSize(published.outputs ?? {})) > limit) {
    throw new Refusal('too-large', `input for ${titleOf(node)} exceeds the maximum size of ${limit} bytes`);
  }
  const stored = completionOf(node);
  if (stored) {
    checkExpectation(node, request.expected);
    if (canonicalJson(stored) === canonicalJson(input)) return undefined;
    throw new Refusal('conflict', `${titleOf(node)} was already completed with different input`);
  }
  checkApprovable(state, node, request.expected);
  return { type: 'task.completed', node: node.id, actor: request.actor, input, published };
}

/** The fact that pushes the work back. Undefined when the same push-back is already stored. */
export function pushBackTask(state: RunState, node: StepNode, request: DecisionRequest): Decision | undefined {
  const rule = taskOf(node.step)?.pushBack;
  if (!rule) throw new Refusal('invalid', `${titleOf(node)} does not declare with.push_back`);
  const input = asFeedback(node, checkedAnswer(node, rule.form, request.answer, 'feedback'));
  if (completionOf(node)) throw new Refusal('conflict', `${titleOf(node)} was already completed`);

  const last = node.rounds.at(-1);
  if (last?.decision?.kind === 'pushed-back') {
    const { iteration = last.iteration, round = last.number } = request.expected;
    if (iteration !== last.iteration || round !== last.number) {
      const when = `at iteration ${last.iteration} and has not opened again`;
      throw new Refusal('conflict', `${titleOf(node)} was already pushed back ${when}`);
    }
    if (canonicalJson(last.decision.input) === canonicalJson(input)) return undefined;
    throw new Refusal('conflict', `${titleOf(node)} was already pushed back with different feedback`);
  }
  checkOpen(state, node, request.expected);
  return { type: 'task.pushed-back', node: node.id, actor: request.actor, target: rule.rewindTo, input };
}

/** Makes a push-back begin from the files of an earlier round, if one is given. */
export function withEarlierRound(
  { workspace }: RunState,
  node: StepNode,
  decision: Decision | undefined,
  fromRound: number | undefined,
): Decision | undefined {
  if (fromRound === undefined || !decision) return decision;
  if (decision.type !== 'task.pushed-back') throw new Refusal('invalid', 'only a push-back can go back to a round');
  if (!workspace) throw new Refusal('invalid', 'only a run with a workspace can go back to the files of a round');
  if (!revisionOf(node.rounds[fromRound - 1]))
    throw new Refusal('invalid', `${titleOf(node)} has no round ${fromRound}; its last is ${node.rounds.length}`);
  return { ...decision, fromRound };
}

/** Feedback becomes environment variables, so it is text, of a bounded size, that an environment can hold. */
export function asFeedback(node: StepNode, values: JsonObject): Record<string, string> {
  const feedback = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, textOf(value)]));
  if (byteSize(feedback) > MAX_FEEDBACK_BYTES) {
    const limit = `the maximum size of ${MAX_FEEDBACK_BYTES} bytes`;
    throw new Refusal('too-large', `${titleOf(node)}: push-back inputs exceed ${limit}`);
  }
  return feedback;
}

export function checkOpen(state: RunState, node: StepNode, expected: Expectation): void {
  const waiting = node.step.approval ? 'waiting for approval' : 'waiting';
  const expiredAt = node.status === 'failed' ? node.rounds.at(-1)?.expiredAt : undefined;
  if (expiredAt !== undefined) {
    throw new Refusal('conflict', `${titleOf(node)} is not waiting: it expired at ${timeText(expiredAt)}`);
  }
  const isLeaving = state.halt !== undefined || (state.attempt?.conclusion?.status ?? 'waiting') !== 'waiting';
  if (isFinished(state.status) || (state.status === 'running' ? isLeaving : state.halt !== undefined)) {
    const status = isFinished(state.status) ? state.status : 'stopping';
    throw new Refusal('conflict', `run ${runLabel(state.origin)} is not ${waiting} (status: ${status})`);
  }
  if (!openRound(node)) throw new Refusal('conflict', `${titleOf(node)} is not ${waiting} (status: ${node.status})`);
  checkExpectation(node, expected);
}

/** Once a round has been outdated, an approval must name its round, or the refused command would pass when repeated. */
export function checkApprovable(state: RunState, node: StepNode, expected: Expectation): void {
  checkOpen(state, node, expected);
  const outdated = node.rounds.at(-2)?.outdated;
  if (!outdated || (expected.iteration ?? expected.round) !== undefined) return;
  const advice = `review round ${node.rounds.length}, and give that as the expected round`;
  throw new Refusal('conflict', `${titleOf(node)} has opened again, because ${outdated.reason}; ${advice}`);
}

function checkExpectation(node: StepNode, { iteration, round }: Expectation): void {
  if (iteration !== undefined && iteration !== node.iteration) {
    throw new Refusal('conflict', `${titleOf(node)} is at push-back iteration ${node.iteration}, not ${iteration}`);
  }
  if (round !== undefined && round !== node.rounds.length) {
    throw new Refusal('conflict', `${titleOf(node)} has changed: it is in round ${node.rounds.length}, not ${round}`);
  }
}

function completionOf(node: StepNode): JsonObject | undefined {
  return isApproved(node) ? node.rounds.at(-1)?.decision?.input : undefined;
}

function checkedAnswer(node: StepNode, form: Form | undefined, answer: FormAnswer, what: string): JsonObject {
  const isEmpty = 'pairs' in answer ? answer.pairs.size === 0 : Object.keys(answer.json).length === 0;
  if (!form && !isEmpty) throw new Refusal('invalid', `${titleOf(node)} does not accept input: it has no ${what} form`);
  try {
    return canonicalAnswer(form, answer);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new Refusal('invalid', `invalid ${what} for ${titleOf(node)}: ${error.message}`);
  }
}

export function titleOf({ step, id }: StepNode): string {
  return step.body.kind === 'task' ? `human task step "${step.id}"` : `step "${id}"`;
}

export function byteSize(value: object): number {
  return byteLength(JSON.stringify(value));
}
