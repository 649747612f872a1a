import type { SandboxSpec } from '../workflow/step.ts';
import { isCodingAgent } from '../workflow/step.ts';
import type { Actor, BoundTree, Timed } from './events.ts';
import type { EnqueuedRun, FileLocation } from './file-locations.ts';
import type { PushBackHistory, StepNode } from './node.ts';
import type { FailedCheck, Feedback } from './push-back.ts';
import { moveSharedTrees, type TreeStart } from './shared-trees.ts';
import type { RunState } from './state.ts';
import { isInOwnWorkspace } from './workspace.ts';

export type Labels = Readonly<Record<string, string>>;

/** Where a run on a shared store may execute. */
export interface Placement {
  /** The labels that its worker must have. Without one the run is local: a command, server or scheduler drives it. */
  readonly selector?: Labels;
  /** Where its files are, once it has any. */
  readonly filesystem?: string;
}

/** The properties of a process that decide which runs it may take. */
export interface Site {
  readonly filesystem: string;
  /** Present only on a worker. */
  readonly labels?: Labels;
}

/** What a child on another machine inherits from its parent. It is stored, so it has no secret or host variable. */
export interface Inheritance {
  readonly variables: Readonly<Record<string, string>>;
  /** The variables for coding agents, where they differ. */
  readonly agentVariables?: Readonly<Record<string, string>>;
  /** The root run's `dotenvReading`. A retry of the root makes its children read their dotenv files again. */
  readonly dotenvReading?: number;
  readonly stamp?: PushBackHistory;
  readonly feedback?: Feedback;
  readonly failedCheck?: FailedCheck;
  readonly sandbox?: SandboxSpec | false;
  /** The names of the workflows above it. */
  readonly callers: readonly string[];
  /** The checkouts that an ancestor reviews, and that the child may work in. */
  readonly trees?: readonly TreeStart[];
  /** The checkouts approved in an ancestor. The child checks them for drift, since only its machine can. */
  readonly approved?: readonly BoundTree[];
}

export type PlacementFact =
  /** The run is queued for another machine. On a worker it does not wait for its queue's limit, like a direct start. */
  | { readonly type: 'run.handed-over'; readonly inheritance?: Inheritance }
  | { readonly type: 'run.bound'; readonly filesystem: string }
  /** Later children that need this one's files, such as those after a push-back, go where it left them. */
  | { readonly type: 'child.bound'; readonly trace: FileLocation }
  | { readonly type: 'child.queued'; readonly run: EnqueuedRun }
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
      state.fileLocations?.delete(event.trace.lane);
      state.fileLocations = (state.fileLocations ?? new Map()).set(event.trace.lane, event.trace);
      break;
    case 'child.queued':
      state.queuedRuns = (state.queuedRuns ?? new Map()).set(event.run.lane, event.run);
      break;
    case 'run.moved':
      // Their recorded locations hold from now on. Looking the runs up again would undo the move.
      for (const lane of state.queuedRuns?.keys() ?? [])
        if (state.fileLocations?.get(lane)?.filesystem === event.from) state.queuedRuns?.delete(lane);
      for (const [lane, location] of state.fileLocations ?? []) {
        if (location.filesystem !== event.from) continue;
        if (event.to) state.fileLocations?.set(lane, { ...location, filesystem: event.to });
        else state.fileLocations?.delete(lane);
      }
      moveSharedTrees(state, event.from, event.to);
      if (filesystemOf(state) !== event.from) break;
      state.filesystem = event.to;
      if (state.attempt) state.attempt.filesystem = undefined;
      if (event.toWorker) state.selector ??= {};
      break;
  }
}

/** An attempt in a `working_dir` binds the run to this filesystem, since it may leave files there. */
export function bindForAttempt(state: RunState, { step }: StepNode): void {
  const filesystem = state.attempt?.filesystem;
  const { workflow, origin } = state;
  // A workspace's files travel with the run.
  if (isInOwnWorkspace(workflow, step)) return;
  if (filesystem && (step.workingDir || workflow.workingDir || origin.places.defaultWorkingDir))
    state.filesystem ??= filesystem;
}

export function placementOf(state: RunState): Placement | undefined {
  let { selector } = state;
  for (const child of state.children.open) if (child.selector) selector = { ...selector, ...child.selector };
  const filesystem = filesystemOf(state);
  return selector || filesystem ? { selector, filesystem } : undefined;
}

/** An open attempt of a coding agent also ties the run to its filesystem: its edits are not recorded yet. With a
 * workspace, another machine can begin the attempt again from the last snapshot. */
function filesystemOf({ filesystem, attempt, operations, workspace }: RunState): string | undefined {
  if (filesystem || workspace || !attempt?.filesystem) return filesystem;
  for (const { kind, node } of operations.values()) {
    if (kind === 'attempt' && isCodingAgent(node?.step)) return attempt.filesystem;
  }
  return undefined;
}

export function hasLabels(labels: Labels | undefined, selector: Labels): boolean {
  if (!labels) return false;
  return Object.entries(selector).every(([name, value]) => Object.hasOwn(labels, name) && labels[name] === value);
}

/** Whether a process may take a run. A child with no selector runs wherever its parent does. */
export function suits(site: Site, { selector, filesystem }: Placement = {}, isChild = false): boolean {
  if (filesystem !== undefined && filesystem !== site.filesystem) return false;
  return selector ? hasLabels(site.labels, selector) : isChild || !site.labels;
}

/** A canonical text for a placement. Runs are delivered to workers by this route. An urgent one needs no free slot. */
export function routeOf({ selector = {}, filesystem }: Placement, isUrgent = false): string {
  const sorted = Object.entries(selector).sort(([a], [b]) => (a < b ? -1 : 1));
  return JSON.stringify({ selector: Object.fromEntries(sorted), filesystem, isUrgent: isUrgent || undefined });
}

export function isUrgentRoute(route: string): boolean {
  return JSON.parse(route).isUrgent === true;
}

export function servesRoute(site: Site, route: string): boolean {
  return suits(site, JSON.parse(route));
}

export function formatLabels(labels: Labels): string {
  return Object.entries(labels)
    .map(([name, value]) => `${name}=${value}`)
    .join(',');
}
