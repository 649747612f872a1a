import { shortName } from '../workflow/full-name.ts';
import type { Step } from '../workflow/step.ts';
import type { Workflow } from '../workflow/workflow.ts';
import type { EventOf, Fact, RunRef, Timed } from './events.ts';
import type { CheckOutcome } from './judgement.ts';
import { emptyLessonLog, type LessonFact, type LessonLog } from './lessons/lessons.ts';
import type { Round } from './node.ts';
import {
  applyPullRequestFact,
  type Merging,
  type PullRequest,
  type PullRequestFact,
  type Push,
} from './pull-request.ts';
import { nodeOf, type Operation, type RunState } from './state.ts';
import { isFinished } from './status.ts';

// The files of a workspace are a fact of the run: the journal names their latest snapshot, and a directory is a cache
// of it, which any machine can make again.

/** Stands for the workspace wherever a checkout is named, because its path differs from one machine to the next. */
export const WORKSPACE = 'workspace';

/** A tree of files, and the commit that its change counts from. */
export interface Revision {
  readonly base: string;
  readonly tree: string;
}

/** A change as a rebase has left it, with the files that git could not merge. */
export interface Conflicted extends Revision {
  readonly conflicts: readonly string[];
}

export interface WorkspaceOrigin {
  /** The root of the user's checkout, a bare repository, or a URL. */
  readonly repo: string;
  /** The run's own branch. */
  readonly branch: string;
  /** As the user would write it, such as `origin/main`. */
  readonly baseName: string;
  /** The branch to land on. Absent if the base is a tag, a commit or a detached HEAD. */
  readonly baseBranch?: string;
  /** Present if the base was fetched. */
  readonly remote?: string;
  readonly copy: readonly string[];
}

export interface Snapshot extends Revision {
  /** Rises with each snapshot, from 0. */
  readonly version: number;
  /** The id of the directory that it was taken of. Every other directory has to be brought to it. */
  readonly directory?: string;
}

/** A commit that a step has made, and may have landed. */
export interface Landing {
  readonly operation: number;
  readonly commit: string;
  readonly tree: string;
  /** The tree before any rebase. */
  readonly approved: string;
  /** Where it goes, such as `main` or `origin/main`. */
  readonly onto: string;
}

/** How the command checks came out on the files that a step was about to land. */
export interface LandingChecks extends Revision {
  readonly outcomes: readonly CheckOutcome[];
}

/** `held`: it has the run's work. `taken`: the user has checked it out or moved it. */
export type BranchState = 'held' | 'taken' | 'removed';

export interface Workspace extends WorkspaceOrigin {
  snapshot: Snapshot;
  branchState: BranchState;
  /** The files in which a rebase has left conflict markers. */
  readonly conflicts: Set<string>;
  /** The files that changed while no step was working. */
  readonly handEdits: Set<string>;
  /** The latest. There are none if what was approved could land as it was. */
  landingChecks?: LandingChecks;
  readonly lessons: LessonLog;
  readonly landings: Landing[];
  landed?: Landing;
  pullRequest?: PullRequest;
  /** The commits pushed for a pull request, oldest first. Absent if there are none. */
  pushes?: readonly Push[];
  merging?: Merging;
  readonly forkedFrom?: RunRef & { readonly node: string; readonly round: number };
}

/** `open` comes before an attempt of the run, `rest` before it waits, and `close` before it ends. */
export type WorkspacePurpose = 'open' | 'rest' | 'close';

export type WorkspaceFact =
  | PullRequestFact
  | LessonFact
  | ({ readonly type: 'workspace.created'; readonly workspace: WorkspaceOrigin } & Revision)
  /** `after` is the version of the snapshot that the directory held before. */
  | {
      readonly type: 'workspace.saved';
      readonly tree: string;
      readonly directory: string;
      readonly after: number;
      readonly handEdits?: readonly string[];
      /** The node whose copy it is of, if not of the workspace itself. */
      readonly candidate?: string;
    }
  | ({ readonly type: 'workspace.replaced' } & Revision)
  /** The events so far are those of another run, up to the open round of `node`. */
  | { readonly type: 'workspace.forked'; readonly from: RunRef; readonly node: string; readonly branch: string }
  | ({ readonly type: 'landing.checked' } & LandingChecks)
  | ({ readonly type: 'landing.prepared' } & Landing)
  | { readonly type: 'landing.ended'; readonly commit: string };

export function applyWorkspaceFact(state: RunState, event: Timed<WorkspaceFact>): void {
  if (event.type === 'workspace.created') {
    const snapshot = { base: event.base, tree: event.tree, version: 0 };
    const sets = { conflicts: new Set<string>(), handEdits: new Set<string>() };
    const lessons = emptyLessonLog(event.base);
    state.workspace = { ...event.workspace, ...sets, lessons, snapshot, branchState: 'held', landings: [] };
    return;
  }
  if (event.type === 'workspace.saved' && event.candidate !== undefined) {
    const node = state.nodes.get(event.candidate);
    if (node?.copy?.version !== event.after) return;
    node.copy = { base: node.copy.base, tree: event.tree, version: event.after + 1, directory: event.directory };
    return;
  }
  const workspace = workspaceOf(state);
  const { base, version } = workspace.snapshot;
  switch (event.type) {
    case 'workspace.saved':
      // Another process may have asked for other files while this snapshot was being taken.
      if (event.after !== version) break;
      workspace.snapshot = { base, tree: event.tree, version: version + 1, directory: event.directory };
      for (const path of event.handEdits ?? []) workspace.handEdits.add(path);
      break;
    case 'workspace.replaced':
      replaceFiles(workspace, event);
      break;
    case 'workspace.forked':
      applyFork(state, workspace, event);
      break;
    case 'lessons.written':
      // A decision may have asked for other files in the meantime.
      if (event.tree !== workspace.snapshot.tree) break;
      for (const { file, blob } of event.files) workspace.lessons.written.set(file, blob);
      break;
    case 'lessons.chosen':
      workspace.lessons.choices.push({ ...event, operations: state.operationCount });
      break;
    case 'landing.checked':
      workspace.landingChecks = event;
      break;
    case 'landing.prepared':
      workspace.landings.push(event);
      break;
    case 'landing.ended':
      workspace.landed = workspace.landings.find(({ commit }) => commit === event.commit);
      break;
    default:
      applyPullRequestFact(workspace, event);
  }
}

function applyFork(
  state: RunState,
  workspace: Workspace,
  { from, node, branch, at }: EventOf<'workspace.forked'>,
): void {
  const { rounds } = nodeOf(state, node);
  const round = rounds.pop();
  const revision = revisionOf(round);
  if (!round || !revision) throw new Error('a run was forked at a round that has no files');
  // Its reminders and its expiry count from now.
  rounds.push({ ...round, openedAt: at, remindedAt: undefined });
  state.workspace = { ...workspace, branch, branchState: 'held', forkedFrom: { ...from, node, round: round.number } };
  state.workspace.pullRequest = undefined;
  replaceFiles(state.workspace, revision);
  Object.assign(state, { status: 'waiting', filesystem: undefined });
}

/** A workspace that cannot be put away keeps its directory, and does not change how the run ends. */
export function applyWorkspaceResult(state: RunState, { purpose }: Operation, event: EventOf<'workspace.ended'>): void {
  const { attempt } = state;
  if (attempt && purpose === 'open') {
    attempt.workspaceError = event.error;
    attempt.workspaceInterruptions = event.interrupted && (attempt.workspaceInterruptions ?? 0) + 1;
  }
  if (state.workspace && event.branchState) state.workspace.branchState = event.branchState;
}

/** The workspace's files as a round showed them. */
export function revisionOf(round: Round | undefined): Revision | undefined {
  const shown = round?.evidence.trees.find(({ checkout }) => checkout === WORKSPACE);
  return shown?.head ? { base: shown.head, tree: shown.tree } : undefined;
}

/** Puts back a round's files, and forgets the hand edits that came after it. Lessons are written again. */
export function goBackTo(workspace: Workspace, round: Round | undefined): void {
  const revision = revisionOf(round);
  if (!revision) return;
  replaceFiles(workspace, revision);
  workspace.lessons.written.clear();
  const shown = round?.evidence.trees.find(({ checkout }) => checkout === WORKSPACE);
  const { count = 0, first = [] } = shown?.flagged?.byOthers ?? {};
  if (count === first.length) workspace.handEdits.clear();
  for (const path of first) workspace.handEdits.add(path);
}

export function replaceFiles(workspace: Workspace, { base, tree }: Revision): void {
  workspace.snapshot = { base, tree, version: workspace.snapshot.version + 1 };
}

export function workspaceOf({ workspace }: RunState): Workspace {
  if (!workspace) throw new Error('the journal speaks of a workspace that was never created');
  return workspace;
}

/** Whether steps can work in the run's own workspace. If it failed to open, handlers get the scratch directory. */
export function isUsable({ workspace, attempt }: RunState): boolean {
  return workspace !== undefined && attempt?.workspaceError === undefined;
}

export function isTendingWorkspace({ workflow, operations }: RunState): boolean {
  return workflow.workspace !== undefined && [...operations.values()].some(({ kind }) => kind === 'workspace');
}

/** Whether the workflow has a workspace, and the step names no directory outside it. */
export function isInOwnWorkspace({ workspace }: Workflow, { workingDir = '' }: Step): boolean {
  return workspace !== undefined && !/^[/~]|^\$(?!\{workspace\.)/.test(workingDir);
}

export function needsOpening({ workflow, attempt, halt }: RunState, maxRestarts: number): boolean {
  if (!workflow.workspace || halt) return false;
  return attempt?.workspacePurpose === undefined || (attempt.workspaceInterruptions ?? Infinity) <= maxRestarts;
}

/** The operation that has to come before this fact, if the fact brings the run to rest. */
export function putAwayWorkspace({ workspace, attempt }: RunState, fact?: Fact): Fact[] | undefined {
  if (!workspace || fact?.type !== 'run.ended') return undefined;
  const purpose = isFinished(fact.status) ? 'close' : 'rest';
  return attempt?.workspacePurpose === purpose ? undefined : [{ type: 'workspace.started', purpose }];
}

/** A name may hold what a branch's cannot: two dots, a dot at either end, or `.lock` at its end. */
export function defaultBranch({ name, id }: RunRef): string {
  const parts = [shortName(name), id].map((part) => part.replace(/[^\w.-]|^\.|\.(?=\.|$|lock$)/g, '-'));
  return ['reprise', ...parts].join('/');
}

/** The values of `${workspace.branch}` and `${workspace.base}`. */
export function workspaceContextOf({ branch, snapshot }: Workspace): [string, string][] {
  return Object.entries({ 'workspace.branch': branch, 'workspace.base': snapshot.base });
}
