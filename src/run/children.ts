import type { ChildNews, DriveResult, Fact, RunEvent } from './events.ts';
import { isCutShort } from './outcome.ts';
import type { Operation, RunState } from './state.ts';
import { isActive, isFinished } from './status.ts';

// The life of a child run, as its parent's journal has it. The files are in runtime/.
//
// 1. The calling step's attempt creates the child and records `child.started` (steps/children/start-child.ts). Then it
//    blocks until `isAtRest` is true of the child (steps/children/await-children.ts).
// 2. `nextForChildren` opens a `drive` operation, which drives the child in this process or hands it to a worker
//    (drive/drive-child.ts). Its result, `drive.ended`, says where the child stands.
// 3. A child on a worker appends `child.changed` to this journal in the commit that brings it to rest
//    (`Journal.commit`, by `newsForParent`). If the parent is parked, that commit also queues it for a worker
//    (journal/dispatch-for.ts). A person's decision in a waiting child, `child.decided`, has the same effect.
// 4. The news leads to another `drive`, which finds the child at rest, and the attempt goes on.
//
// If no step wants a child any more, `nextForChildren` opens a `stop` operation, and then drives it to its end.

export interface Child extends DriveResult {
  readonly id: string;
  /** The calling step's node id, followed by those of the `foreach` steps around it. */
  readonly callers: readonly string[];
  status: DriveResult['status'];
  wakeAt?: number;
  agentWaits?: DriveResult['agentWaits'];
  /** It is new, or something has happened to it, since its last `drive` began. */
  isDue: boolean;
  isBeingDriven?: boolean;
  isBeingStopped?: boolean;
  /** The number of its latest `drive` operation. */
  lastDrive?: number;
  /** The position in the journal at which it was last told to stop. */
  stoppedAt?: number;
}

export interface Children {
  readonly byId: Map<string, Child>;
  /** The children that `next` looks at. One that waits for a person is set aside, so that it costs nothing. */
  readonly open: Set<Child>;
  /** Those set aside, by the id of each of their `callers`. */
  readonly setAside: Map<string, Set<Child>>;
  /** The id of the latest child for each call. */
  readonly byCall: Map<string, string>;
}

export function noChildren(): Children {
  return { byId: new Map(), open: new Set(), setAside: new Map(), byCall: new Map() };
}

export function childOf(state: RunState, id: string): Child {
  const child = state.children.byId.get(id);
  if (!child) throw new Error(`the journal names child run "${id}", which it never started`);
  return child;
}

/** Whether the child has ended or waits for a person, with no news that the parent has yet to look at. */
export function isAtRest(child: Child): boolean {
  return !child.isDue && !child.isBeingDriven && !child.isBeingStopped && child.status !== 'running';
}

/** Stops the children that are no longer wanted, and drives those that are due. */
export function nextForChildren(state: RunState, now: number): Fact[] {
  const { open } = state.children;
  if (open.size === 0) return [];
  const running = new Map<Operation | undefined, number>();
  const count = (attempt?: Operation): unknown => running.set(attempt, (running.get(attempt) ?? 0) + 1);
  for (const child of open) if (child.status === 'running') count(callingAttempt(state, child));

  const facts: Fact[] = [];
  for (const child of open) {
    if (child.isBeingStopped) continue;
    if (needsStop(state, child)) {
      facts.push({ type: 'stop.started', child: child.id, signal: stopSignal(state, child) });
    } else if (!child.isBeingDriven && (child.isDue || (child.wakeAt ?? Number.POSITIVE_INFINITY) <= now)) {
      const attempt = callingAttempt(state, child);
      if (!mayDrive(child, attempt, running.get(attempt) ?? 0)) continue;
      if (child.status !== 'running') count(attempt);
      facts.push({ type: 'drive.started', child: child.id });
    }
  }
  return facts;
}

/** An attempt runs `max_concurrent` of its children at a time. Children whose attempt has ended are stopped one at a time. */
function mayDrive(child: Child, attempt: Operation | undefined, runningSiblings: number): boolean {
  if (child.status === 'running' || isFinished(child.status)) return true;
  const body = attempt?.node?.step.body;
  if (!body) return child.stoppedAt !== undefined && runningSiblings === 0;
  return body.kind !== 'child' || runningSiblings < (body.parallel?.maxConcurrent ?? 1);
}

/** A child is stopped once, so that it can clean up. Only a repeated stop of its parent cuts that short. */
function needsStop(state: RunState, child: Child): boolean {
  if (isFinished(child.status)) return false;
  return child.stoppedAt === undefined ? !isWanted(state, child) : child.stoppedAt < (state.halt?.repeatedAt ?? 0);
}

export function isWanted(state: RunState, child: Child): boolean {
  const attempt = callingAttempt(state, child);
  if (!attempt) return isAwaited(state, child) && !isCutShort(state);
  // An action that calls a workflow as a tool cannot wait for a person or a coding agent.
  const isStuckTool = (child.status === 'waiting' || child.agentWaits) && attempt.node?.step.body.kind !== 'child';
  return !attempt.cancelled && !attempt.childrenTimedOut && !isStuckTool;
}

/** The parent stopped the child, and was retried before the child had ended. The child ends first, and is then retried. */
export function isWantedAgain(parent: RunState, child: RunState): boolean {
  return child.parentStop !== undefined && childOf(parent, child.origin.id).stoppedAt === undefined;
}

function stopSignal(state: RunState, child: Child): string | undefined {
  const attempt = callingAttempt(state, child);
  const hasTimedOut = state.halt?.cause === 'timed-out' || attempt?.childrenTimedOut;
  return hasTimedOut && attempt ? 'SIGKILL' : state.halt?.signal;
}

/** The open attempt that waits for the child. */
export function callingAttempt(state: RunState, { id, callers: [caller = ''] }: Child): Operation | undefined {
  const node = state.nodes.get(caller);
  if (!node || node.pass.children.get(id)?.repeatIndex !== node.pass.repeatIndex) return undefined;
  return state.operations.get(node.attempts.at(-1)?.operation ?? 0);
}

/** After a retry, it is the outermost step that keeps the children of its loop's body. */
function isAwaited(state: RunState, { id, callers }: Child): boolean {
  const caller = callers.find((each) => state.nodes.get(each)?.pass.children.has(id)) ?? callers.at(-1);
  return awaitsChild(state, caller ?? '', id);
}

/** Whether the step that started this child still waits for it, or will once a retry resumes the step. */
export function awaitsChild(parent: RunState, nodeId: string, childId: string): boolean {
  const node = parent.nodes.get(nodeId);
  if (!node) return false;
  const { pass, status } = node;
  const isSuspended = status === 'waiting' && pass.stage?.is === 'suspended';
  const link = pass.children.get(childId);
  if (link) return link.repeatIndex === pass.repeatIndex && (isActive(status) || isSuspended);
  // A loop that waits may have items still to start.
  const mayYetCall = status === 'not_started' || isActive(status) || (isSuspended && pass.loop !== undefined);
  return mayYetCall && !parent.halt && pass.keptChildren?.has(childId) === true;
}

/** Whether a child that no step wants is still cleaning up. Nothing starts meanwhile, since it may share files. */
export function hasUnwantedChildren(state: RunState): boolean {
  for (const child of state.children.open) {
    if (child.stoppedAt !== undefined && !isAtRest(child) && !callingAttempt(state, child)) return true;
  }
  return false;
}

/** The earliest time at which a child is to be driven without news. */
export function childWakeTime({ children }: RunState): number {
  let earliest = Number.POSITIVE_INFINITY;
  for (const { wakeAt = earliest, isBeingStopped } of children.open)
    if (!isBeingStopped) earliest = Math.min(earliest, wakeAt);
  return earliest;
}

/**
 * What a child's commit of these events must tell its parent. A child on a worker says that it has come to rest. A
 * parked child that only its parent can drive says that it has something to do again.
 */
export function newsForParent(child: RunState, events: readonly RunEvent[]): ChildNews | undefined {
  const isOnWorker = child.inheritance !== undefined;
  const hasChangedWhileParked = child.parked && child.parked.position < child.position;
  // `run.ended` is also how a run begins to wait for a person.
  const isNews = isOnWorker
    ? events.some(({ type }) => type === 'run.ended')
    : child.origin.parent && hasChangedWhileParked;
  return isNews ? { type: 'child.changed', child: child.origin.id } : undefined;
}
