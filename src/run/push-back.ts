import { timeText } from '../values/time.ts';
import { byteSize } from './decisions.ts';
import type { EventOf } from './events.ts';
import { ancestorsOf, withDescendants } from './graph.ts';
import { stepLogs } from './log-paths.ts';
import { type PushBackHistory, type StepNode, withEnclosing } from './node.ts';
import type { RunState } from './state.ts';
import { recheckReadiness, reset } from './transitions.ts';

/** Sends work back: resets the target and everything after it, and leaves the feedback on each of those steps. */
export function pushBack(
  state: RunState,
  task: StepNode,
  event: Omit<EventOf<'task.pushed-back'>, 'type' | 'node'>,
): void {
  const target = task.graph.nodes.get(event.target) ?? task;
  const members = withDescendants([target]);
  const iteration = 1 + [...members].reduce((highest, member) => Math.max(highest, member.iteration), 0);
  const latest: PushBackEntry = {
    iteration,
    by: event.actor.name,
    at: event.at,
    inputs: event.input,
    ...(event.fromRound && { fromRound: event.fromRound }),
  };
  const history = [...(task.pushBackHistory?.history ?? []), latest];
  // An agent that got stuck on a reviewer's feedback still has to meet it.
  const unmet = task.step.checks && !task.step.approval && task.feedback;
  const earlier = unmet ? [...unmet.earlier, unmet.latest] : [...task.pushBacks];
  const before = ancestorsOf(task).add(task);
  const isReviewed = reviewedBy(task, before);

  for (const member of members) {
    const { logs, result } = member.pass;
    if (logs && member.attempts.at(-1)?.logs === logs) member.previous = { logs, memory: result?.memory };
    const shown = entryFilter(task, member);
    member.pushBackHistory = { latest: shown(latest), history: history.map(shown) };
    member.generation += 1;
    member.iteration = iteration;
    // Even in a run of a few steps, the work that was sent back has to be done.
    if (before.has(member)) member.isLeftOut = undefined;
    if (isReviewed(member)) member.feedback = { latest: shown(latest), earlier: earlier.map(shown) };
  }
  task.pushBacks.push(latest);
  reset(state, members);
  recheckReadiness(state, members);
}

/**
 * Feedback belongs in the prompts of the work that the task reviews, and of side branches that are being redone. To a
 * step after the task it would be an instruction meant for another.
 */
function reviewedBy(task: StepNode, before: ReadonlySet<StepNode>): (member: StepNode) => boolean {
  const after = withDescendants(task.dependents);
  return (member) => before.has(member) || (!after.has(member) && member.previous !== undefined);
}

/** A step with an approval of its own sees only its own inputs of another approval's feedback. */
function entryFilter(task: StepNode, member: StepNode): (entry: PushBackEntry) => PushBackEntry {
  const names = member.step.approval?.input ?? [];
  if (!task.step.approval || names.length === 0) return (entry) => entry;
  return (entry) => ({
    ...entry,
    inputs: Object.fromEntries(Object.entries(entry.inputs).filter(([name]) => names.includes(name))),
  });
}

/** The latest push-back, as one step sees it. */
export interface PushBackView {
  readonly stamp: PushBackHistory;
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
  const stamp = around.find((each) => each.pushBackHistory)?.pushBackHistory ?? caller?.stamp;
  if (!stamp) return undefined;
  const previousStdout = node.previous && stepLogs(state.origin, node, node.previous.logs).stdout;
  const feedback = around.find((each) => each.feedback)?.feedback ?? caller?.feedback;
  return { stamp, previousStdout, feedback: feedback && { ...feedback, previousStdout } };
}

/** The feedback as variables. An upstream approval given after the push-back wins where both set a variable. */
export function pushBackVariables({ stamp }: PushBackView, upstream: readonly StepNode[]): [string, string][] {
  const approved = upstream.filter(({ step, pass }) => step.approval && (pass.endedAt ?? 0) >= stamp.latest.at);
  const settled = new Set(approved.flatMap(({ pass }) => Object.keys(pass.published?.variables ?? {})));
  const inputs = Object.entries(stamp.latest.inputs).filter(([name]) => !settled.has(name));
  return [...inputs, ['DAG_PUSHBACK', payloadOf(stamp)]];
}

/** The JSON for `DAG_PUSHBACK`. The oldest entries are dropped until it fits in an environment variable. */
function payloadOf({ latest, history }: PushBackHistory): string {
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

/** One push-back, as a person gave it. */
export interface PushBackEntry {
  readonly iteration: number;
  readonly by: string;
  /** Milliseconds since the epoch. */
  readonly at: number;
  readonly inputs: Readonly<Record<string, string>>;
  /** The round whose files the workspace went back to. */
  readonly fromRound?: number;
}

/** What a push-back adds to the prompt of an agent that it reruns. */
export interface Feedback {
  readonly latest: PushBackEntry;
  /** The earlier push-backs of the same task, oldest first. */
  readonly earlier: readonly PushBackEntry[];
  /** The step's stdout log from before the push-back, if it had run. */
  readonly previousStdout?: string;
}

/** What the next attempt of a repeated agent is told about the check that its work failed. */
export interface FailedCheck {
  readonly command: string;
  /** The end of what it printed, and then how it ended. */
  readonly output: string;
}
