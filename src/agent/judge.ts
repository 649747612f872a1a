import type { JsonObject } from '../values/json.ts';
import { ASK_USER, type Catalog, SET_TASK_STATUS } from './catalog.ts';
import { judgeQuestion, judgeSettlement } from './control-calls.ts';
import type { AgentFact } from './facts.ts';
import { type Bounds, MAX_RUNS_PER_ACTION } from './limits.ts';
import { declined, quoted, rejected } from './refusals.ts';
import type { AgentState } from './state.ts';
import { decodeArguments } from './tool-arguments.ts';
import type { AssistantMessage, ToolCall } from './transcript.ts';

export interface Rules extends Bounds {
  readonly catalog: Catalog;
  /** Nobody watches a child run, so it may ask no question. */
  readonly isChildRun: boolean;
}

/** A step to start, with what the model passes to it as data. */
export interface Start {
  readonly node: string;
  readonly choice: { readonly args?: JsonObject; readonly prompt?: string };
}

/** All of it commits together. */
export interface Turn {
  readonly facts: readonly AgentFact[];
  readonly starts: readonly Start[];
}

type Fault = { readonly problem: string; readonly isCapped?: boolean };

/** What a model's reply comes to. Whatever it holds, each of its calls either starts something or gets a result. */
export function judgeReply(
  state: AgentState,
  { message, cutOff }: { readonly message: AssistantMessage; readonly cutOff?: string },
  rules: Rules,
): Turn {
  const { role: _, ...reply } = message;
  const outcome = judgeCalls(state, message.calls, cutOff, rules);
  const starts = Array.isArray(outcome) ? outcome : [];
  const effects = Array.isArray(outcome) ? outcome.map(acted) : [outcome];
  return { facts: [{ type: 'agent.replied', reply }, ...effects], starts };
}

function acted({ node, choice }: Start): AgentFact {
  return { type: 'agent.acted', node, question: choice.prompt };
}

function judgeCalls(
  state: AgentState,
  calls: readonly ToolCall[],
  cutOff: string | undefined,
  rules: Rules,
): Start[] | AgentFact {
  const [call, another] = calls;
  if (!call) return [];
  if (cutOff) return rejected(`${cutOff}, so nothing was run`, rules);
  if (another) return judgeBatch(state, calls, rules);
  if (isControl(call)) return judgeControl(state, call, rules);
  const judged = judgeAction(state, call, rules);
  if (!('problem' in judged)) return [judged];
  return (judged.isCapped ? declined : rejected)(judged.problem, rules);
}

function isControl({ name }: ToolCall): boolean {
  return name === ASK_USER || name === SET_TASK_STATUS;
}

function judgeControl(state: AgentState, call: ToolCall, rules: Rules): Start[] | AgentFact {
  const decoded = decodeArguments(call.arguments);
  if ('problem' in decoded) return rejected(decoded.problem, rules);
  if (call.name === SET_TASK_STATUS) return judgeSettlement(state, decoded.value, rules);
  const judged = judgeQuestion(state, decoded.value, rules);
  return typeof judged === 'string' ? [{ node: ASK_USER, choice: { prompt: judged } }] : judged;
}

function judgeBatch(state: AgentState, calls: readonly ToolCall[], rules: Rules): Start[] | AgentFact {
  const starts = new Map<string, Start>();
  for (const call of calls) {
    const judged = isControl(call)
      ? { problem: `${call.name} must be called alone` }
      : starts.has(call.name)
        ? { problem: `action "${call.name}" is called twice` }
        : judgeAction(state, call, rules);
    if ('problem' in judged) return rejected(`action batch rejected: ${judged.problem}`, rules);
    starts.set(call.name, judged);
  }
  return [...starts.values()];
}

function judgeAction(state: AgentState, call: ToolCall, rules: Rules): Start | Fault {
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
