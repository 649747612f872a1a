import { type Child, childOf, isAtRest, isWanted } from './children.ts';
import type { ChildIntent, ChildOperationResult, EventOf, Timed } from './events.ts';
import { type StepNode, withEnclosing } from './node.ts';
import { closeOperation, openOperation, type RunState } from './state.ts';
import { isFinished } from './status.ts';

/** The step has created the child, or has retried it. */
export function applyChildStarted(state: RunState, caller: StepNode, event: EventOf<'child.started'>): void {
  const { id } = event.child;
  const callers = withEnclosing(caller).map((node) => node.id);
  const child = state.children.byId.get(id) ?? { id, callers, status: 'not_started', isDue: true };
  state.children.byId.set(id, child);
  restart(state, child);
  child.isDue = true;
}

/** The child has been given another attempt, so what is known of its last one no longer holds. */
export function restart(state: RunState, child: Child): void {
  if (child.status !== 'running') child.status = 'not_started';
  Object.assign(child, { stoppedAt: undefined, error: undefined, wasSkipped: undefined, agentWaits: undefined });
  watch(state, child);
}

export function applyChildIntent(state: RunState, event: Timed<ChildIntent>): void {
  const child = childOf(state, event.child);
  if (event.type === 'stop.started') {
    openOperation(state, { kind: 'stop', child, signal: event.signal, startedAt: event.at });
    Object.assign(child, { isBeingStopped: true, stoppedAt: state.position });
  } else {
    child.lastDrive = openOperation(state, { kind: 'drive', child, startedAt: event.at });
    Object.assign(child, { isBeingDriven: true, isDue: false, status: 'running', wakeAt: undefined });
  }
}

export function applyChildResult(state: RunState, event: Timed<ChildOperationResult>): void {
  const { child } = closeOperation(state, event.operation);
  if (!child) throw new Error(`operation ${event.operation} has no child`);
  if (event.type === 'stop.ended') {
    Object.assign(child, { isBeingStopped: false, isDue: true });
    return;
  }
  const { status, wakeAt, selector, wasSkipped, error, agentWaits } = event;
  Object.assign(child, { isBeingDriven: false, status, wakeAt, selector, wasSkipped, error, agentWaits });
  if (!isAtRest(child)) return;
  // A stopped child that could not be driven to its end is given up.
  if (isFinished(status) || child.stoppedAt !== undefined) state.children.open.delete(child);
  else if (isWanted(state, child) && !agentWaits) setAside(state, child);
}

/** Marks the child as due, because something has happened in it or in one of its descendants. */
export function noteNews(state: RunState, id: string): void {
  const child = state.children.byId.get(id);
  if (!child || isFinished(child.status)) return;
  child.isDue = true;
  watch(state, child);
}

/** The step's attempts are over, or it starts anew, so `next` must ask whether its waiting children are still wanted. */
export function releaseChildren(state: RunState, node: StepNode): void {
  for (const child of state.children.setAside.get(node.id) ?? []) watch(state, child);
}

function watch({ children }: RunState, child: Child): void {
  children.open.add(child);
  for (const caller of child.callers) children.setAside.get(caller)?.delete(child);
}

function setAside({ children }: RunState, child: Child): void {
  children.open.delete(child);
  for (const caller of child.callers)
    children.setAside.set(caller, (children.setAside.get(caller) ?? new Set<Child>()).add(child));
}
