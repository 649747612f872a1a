import { Refusal } from '../values/failure.ts';
import { textOf } from '../values/json.ts';
import type { FormAnswer } from '../workflow/forms/answer.ts';
import { type Approval, taskOf } from '../workflow/step.ts';
import { isReservedFeedbackName } from '../workflow/steps/task-body.ts';
import { asFeedback, byteSize, checkApprovable, checkOpen, type DecisionRequest, titleOf } from './decisions.ts';
import type { Decision } from './events.ts';
import type { StepNode } from './node.ts';
import { findStep } from './retry.ts';
import type { RunState } from './state.ts';

export function findGate(state: RunState, name: string): StepNode {
  const node = state.nodes.get(name) ?? findStep(state, name);
  approvalOf(node);
  return node;
}

export function approveGate(state: RunState, node: StepNode, request: DecisionRequest): Decision {
  checkApprovable(state, node, request.expected);
  const variables = gateInputs(node, request.answer);
  const limit = state.workflow.maxOutputSize;
  if (byteSize(variables) > limit) {
    throw new Refusal('too-large', `input for ${titleOf(node)} exceeds the maximum size of ${limit} bytes`);
  }
  return { type: 'task.completed', node: node.id, actor: request.actor, input: variables, published: { variables } };
}

export function pushBackGate(state: RunState, node: StepNode, request: DecisionRequest): Decision {
  checkOpen(state, node, request.expected);
  const { input: names, rewindTo } = approvalOf(node);
  const given = Object.entries(gateInputs(node, request.answer));
  const input = asFeedback(
    node,
    Object.fromEntries(given.filter(([name]) => names.length === 0 || names.includes(name))),
  );
  return { type: 'task.pushed-back', node: node.id, actor: request.actor, target: rewindTo, input };
}

export function rejectGate(state: RunState, node: StepNode, request: DecisionRequest, reason?: string): Decision {
  checkOpen(state, node, request.expected);
  return { type: 'task.rejected', node: node.id, actor: request.actor, reason };
}

function approvalOf(node: StepNode): Approval {
  if (node.step.approval) return node.step.approval;
  const hint = taskOf(node.step) ? '; it is a human task, so use `reprise human-task`' : '';
  throw new Refusal('invalid', `step "${node.id}" has no approval gate${hint}`);
}

function gateInputs(node: StepNode, answer: FormAnswer): Record<string, string> {
  const { required, input: declared } = approvalOf(node);
  const given =
    'pairs' in answer
      ? answer.pairs
      : new Map(Object.entries(answer.json).map(([name, value]) => [name, textOf(value)]));
  const missing = required.filter((name) => !given.get(name)?.trim());
  if (missing.length > 0)
    throw new Refusal('invalid', `missing required inputs for ${titleOf(node)}: ${missing.join(', ')}`);
  // An input becomes a variable of later steps, so one that the author never asked for must not choose what they run.
  const unsafe = [...given.keys()].find((name) => !declared.includes(name) && isReservedFeedbackName(name));
  if (unsafe) throw new Refusal('invalid', `input "${unsafe}" for ${titleOf(node)} would replace a reserved variable`);
  return Object.fromEntries(given);
}
