import { timeText } from '../values/time-text.ts';
import { byteSize } from './decisions.ts';
import type { Feedback, PushBackEntry } from './feedback.ts';
import { stepLogs } from './log-paths.ts';
import { type Stamp, type StepNode, withEnclosing } from './node.ts';
import type { RunState } from './state.ts';

/** The latest push-back, as one step sees it. */
export interface PushBackView {
  readonly stamp: Stamp;
  readonly previousStdout?: string;
  /** Present when it belongs in the step's prompt. */
  readonly feedback?: Feedback;
}

const MAX_PAYLOAD_BYTES = 30 * 1024;

/** A step in a loop body or a child run sees the push-back that reset the step around it. */
export function pushBackOf(
  state: RunState,
  node: StepNode,
  caller: Partial<PushBackView> | undefined = state.inheritance,
): PushBackView | undefined {
  const around = withEnclosing(node);
  const stamp = around.find((each) => each.stamp)?.stamp ?? caller?.stamp;
  if (!stamp) return undefined;
  const previousStdout = node.previous && stepLogs(state.origin, node, node.previous.logs).stdout;
  const feedback = around.find((each) => each.feedback)?.feedback ?? caller?.feedback;
  return { stamp, previousStdout, feedback: feedback && { ...feedback, previousStdout } };
}

/** An approval upstream came after the push-back, so where both set a variable, the approval has the last word. */
export function pushBackVariables({ stamp }: PushBackView, upstream: readonly StepNode[]): [string, string][] {
  const approved = upstream.filter(({ step, pass }) => step.approval && (pass.endedAt ?? 0) >= stamp.latest.at);
  const settled = new Set(approved.flatMap(({ pass }) => Object.keys(pass.published?.variables ?? {})));
  const inputs = Object.entries(stamp.latest.inputs).filter(([name]) => !settled.has(name));
  return [...inputs, ['DAG_PUSHBACK', payloadOf(stamp)]];
}

/** The oldest entries make way until the whole fits in an environment variable. */
function payloadOf({ latest, history }: Stamp): string {
  const head = entryJson(latest);
  const kept: object[] = [];
  let size = byteSize({ ...head, history: kept }) - 1;
  for (const entry of history.map(entryJson).reverse()) {
    size += byteSize(entry) + 1;
    if (size > MAX_PAYLOAD_BYTES) break;
    kept.push(entry);
  }
  return JSON.stringify({ ...head, history: kept.length > 0 ? kept.reverse() : undefined });
}

function entryJson({ iteration, by, at, inputs }: PushBackEntry): object {
  return {
    iteration,
    by: by || undefined,
    at: timeText(at),
    inputs: Object.keys(inputs).length > 0 ? inputs : undefined,
  };
}
