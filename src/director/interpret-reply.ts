import type { JsonObject } from '../values/json.ts';
import { ASK_USER, type Catalog, SET_TASK_STATUS } from './catalog.ts';
import { interpretQuestion, interpretSettlement } from './control-calls.ts';
import type { AgentFact } from './facts.ts';
import { MAX_RUNS_PER_ACTION, type TextLimits } from './limits.ts';
import { declined, quoted, rejected } from './refusals.ts';
import type { AgentState } from './state.ts';
import { decodeArguments } from './tool-arguments.ts';
import type { AssistantMessage, ToolCall } from './transcript.ts';

export interface TurnRules extends TextLimits {
  readonly catalog: Catalog;
  /** Nobody watches a child run, so it may ask no question. */
  readonly isChildRun: boolean;
}

/** A step to start, with the arguments or question that the model passes to it. */
interface StepStart {
  readonly node: string;
  readonly choice: { readonly args?: JsonObject; readonly prompt?: string };
}

/** The facts and step starts that follow from one reply. They are committed together. */
interface Turn {
  readonly facts: readonly AgentFact[];
  readonly starts: readonly StepStart[];
}

type CallProblem = { readonly problem: string; readonly isCapped?: boolean };

/** Interprets a model's reply. Every call in it either starts a step or gets a result. */
export function interpretReply(
  state: AgentState,
  { message, cutOff }: { readonly message: AssistantMessage; readonly cutOff?: string },
  rules: TurnRules,
): Turn {
  const { role: _, ...reply } = message;
  const outcome = interpretCalls(state, message.calls, cutOff, rules);
  const starts = Array.isArray(outcome) ? outcome : [];
  const effects = Array.isArray(outcome) ? outcome.map(acted) : [outcome];
  return { facts: [{ type: 'agent.replied', reply }, ...effects], starts };
}

function acted({ node, choice }: StepStart): AgentFact {
  return { type: 'agent.acted', node, question: choice.prompt };
}

function interpretCalls(
  state: AgentState,
  calls: readonly ToolCall[],
  cutOff: string | undefined,
  rules: TurnRules,
): StepStart[] | AgentFact {
  const [call, another] = calls;
  if (!call) return [];
  if (cutOff) return rejected(`${cutOff}, so nothing was run`, rules);
  if (another) return interpretBatch(state, calls, rules);
  if (isControl(call)) return interpretControl(state, call, rules);
  const outcome = interpretAction(state, call, rules);
  if (!('problem' in outcome)) return [outcome];
  return (outcome.isCapped ? declined : rejected)(outcome.problem, rules);
}

function isControl({ name }: ToolCall): boolean {
  return name === ASK_USER || name === SET_TASK_STATUS;
}

function interpretControl(state: AgentState, call: ToolCall, rules: TurnRules): StepStart[] | AgentFact {
  const decoded = decodeArguments(call.arguments);
  if ('problem' in decoded) return rejected(decoded.problem, rules);
  if (call.name === SET_TASK_STATUS) return interpretSettlement(state, decoded.value, rules);
  const outcome = interpretQuestion(state, decoded.value, rules);
  return typeof outcome === 'string' ? [{ node: ASK_USER, choice: { prompt: outcome } }] : outcome;
}

function interpretBatch(state: AgentState, calls: readonly ToolCall[], rules: TurnRules): StepStart[] | AgentFact {
  const starts = new Map<string, StepStart>();
  for (const call of calls) {
    const outcome = isControl(call)
      ? { problem: `${call.name} must be called alone` }
      : starts.has(call.name)
        ? { problem: `action "${call.name}" is called twice` }
        : interpretAction(state, call, rules);
    if ('problem' in outcome) return rejected(`action batch rejected: ${outcome.problem}`, rules);
    starts.set(call.name, outcome);
  }
  return [...starts.values()];
}

function interpretAction(state: AgentState, call: ToolCall, rules: TurnRules): StepStart | CallProblem {
  const { actions, tools } = rules.catalog;
  const action = actions.get(call.name);
  if (!action) {
    const available = tools.map(({ name }) => name).join(', ');
    return { problem: `no such action ${quoted(call.name, rules)}. Available: ${available}` };
  }
  const checked = action.check(call.arguments);
  if ('problem' in checked) return checked;
  if ((state.runs.get(action.step) ?? 0) >= MAX_RUNS_PER_ACTION) {
    const advice = 'choose another action, or settle the task';
    return { problem: `action "${call.name}" has already run ${MAX_RUNS_PER_ACTION} times; ${advice}`, isCapped: true };
  }
  return { node: action.step, choice: checked };
}
