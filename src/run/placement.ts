import type { Budget } from '../workflow/workflow.ts';
import type { Actor, Timed } from './events.ts';
import type { Feedback } from './feedback.ts';
import type { Queued, Trace } from './lanes.ts';
import type { Stamp, StepNode } from './node.ts';
import { moveSharedTrees, type TreeStart } from './shared-trees.ts';
import type { RunState } from './state.ts';

export type Labels = Readonly<Record<string, string>>;

/** Where a run on a shared store may execute. */
export interface Placement {
  /** The labels that its worker must have. Without one the run is local: a command, server or scheduler drives it. */
  readonly selector?: Labels;
  /** Where its files are, once it has any. */
  readonly filesystem?: string;
}

/** What a process is, as far as placement goes. */
export interface Site {
  readonly filesystem: string;
  /** Only a worker has them. */
  readonly labels?: Labels;
}

/** What a child on another machine has in place of its parent. It holds no secret and no variable of a host. */
export interface Inheritance {
  readonly variables: Readonly<Record<string, string>>;
  readonly stamp?: Stamp;
  readonly feedback?: Feedback;
  /** The names of the workflows above it. */
  readonly callers: readonly string[];
  /** The checkouts under review above it that it may come to work in. */
  readonly trees?: readonly TreeStart[];
  /** The most that it may spend in all, for the budgets above it to hold. */
  readonly budget?: Budget;
  /** For each of those limits, how many of its calls may leave out some of what it counts. */
  readonly mostUnreported?: Budget;
}

export type PlacementFact =
  /** The process that would have driven the run may not. On a worker, like any start, it does not wait for its queue's limit. */
  | { readonly type: 'run.handed-over'; readonly inheritance?: Inheritance }
  | { readonly type: 'run.bound'; readonly filesystem: string }
  /** Later children that need this one's files, such as those after a push-back, go where it left them. */
  | { readonly type: 'child.bound'; readonly trace: Trace }
  | { readonly type: 'child.queued'; readonly run: Queued }
  /** Without `to`, the run may go anywhere. With `toWorker`, a local run becomes one for workers. */
  | {
      readonly type: 'run.moved';
      readonly from: string;
      readonly to?: string;
      readonly toWorker?: boolean;
      readonly actor?: Actor;
    };

export function applyPlacement(state: RunState, event: Timed<PlacementFact>): void {
  switch (event.type) {
    case 'run.handed-over':
      if (state.origin.parent) {
        state.inheritance = event.inheritance ?? state.inheritance ?? { variables: {}, callers: [] };
        state.selector ??= {};
      }
      if (state.status === 'running') break;
      Object.assign(state, { status: 'queued', queuedAt: event.at, error: undefined, endedAt: undefined });
      state.skipsLimit = state.selector && true;
      break;
    case 'run.bound':
      state.filesystem = event.filesystem;
      break;
    case 'child.bound':
      state.traces?.delete(event.trace.lane);
      state.traces = (state.traces ?? new Map()).set(event.trace.lane, event.trace);
      break;
    case 'child.queued':
      state.queuedRuns = (state.queuedRuns ?? new Map()).set(event.run.lane, event.run);
      break;
    case 'run.moved':
      // Their traces say where they are from now on, and asking again would undo the move.
      for (const lane of state.queuedRuns?.keys() ?? [])
        if (state.traces?.get(lane)?.filesystem === event.from) state.queuedRuns?.delete(lane);
      for (const [lane, trace] of state.traces ?? []) {
        if (trace.filesystem !== event.from) continue;
        if (event.to) state.traces?.set(lane, { ...trace, filesystem: event.to });
        else state.traces?.delete(lane);
      }
      moveSharedTrees(state, event.from, event.to);
      if (filesystemOf(state) !== event.from) break;
      state.filesystem = event.to;
      if (state.attempt) state.attempt.filesystem = undefined;
      if (event.toWorker) state.selector ??= {};
      break;
  }
}

/** Nobody can tell what a step did in a `working_dir`, so beginning one there is enough. */
export function bindForAttempt(state: RunState, { step }: StepNode): void {
  const filesystem = state.attempt?.filesystem;
  const { workflow, origin } = state;
  if (filesystem && (step.workingDir || workflow.workingDir || origin.places.defaultWorkingDir))
    state.filesystem ??= filesystem;
}

export function placementOf(state: RunState): Placement | undefined {
  const { selector } = state;
  const filesystem = filesystemOf(state);
  return selector || filesystem ? { selector, filesystem } : undefined;
}

/** A coding agent that is at work, or was when its machine went down, has edits that nobody has looked for yet. */
function filesystemOf({ filesystem, attempt, operations }: RunState): string | undefined {
  if (filesystem || !attempt?.filesystem) return filesystem;
  for (const { kind, node } of operations.values()) {
    const body = node?.step.body;
    if (kind === 'attempt' && body?.kind === 'action' && body.action === 'harness.run') return attempt.filesystem;
  }
  return undefined;
}

export function hasLabels(labels: Labels | undefined, selector: Labels): boolean {
  if (!labels) return false;
  return Object.entries(selector).every(([name, value]) => Object.hasOwn(labels, name) && labels[name] === value);
}

/** A child that has no selector goes with its parent, be that on a worker or not. */
export function suits(site: Site, { selector, filesystem }: Placement = {}, isChild = false): boolean {
  if (filesystem !== undefined && filesystem !== site.filesystem) return false;
  return selector ? hasLabels(site.labels, selector) : isChild || !site.labels;
}

/** The same text for the same placement. Runs are delivered to workers by it. */
export function routeOf({ selector = {}, filesystem }: Placement): string {
  const sorted = Object.entries(selector).sort(([a], [b]) => (a < b ? -1 : 1));
  return JSON.stringify({ selector: Object.fromEntries(sorted), filesystem });
}

export function servesRoute(site: Site, route: string): boolean {
  return suits(site, JSON.parse(route));
}

export function formatLabels(labels: Labels): string {
  return Object.entries(labels)
    .map(([name, value]) => `${name}=${value}`)
    .join(',');
}
