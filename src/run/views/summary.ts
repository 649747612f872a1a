import { formatParams } from '../../workflow/params/supplied.ts';
import { taskOf } from '../../workflow/step.ts';
import { agentWaits, pullRequestWait, resumeTime } from '../agent-waits.ts';
import { dueAt, expiryTime } from '../deadlines.ts';
import type { RunRef, Trigger } from '../events.ts';
import { openRound } from '../node.ts';
import { type Placement, placementOf } from '../placement.ts';
import type { Spend } from '../spend.ts';
import type { RunState } from '../state.ts';
import { isFinished, type RunStatus } from '../status.ts';
import { titleOf } from '../title.ts';
import { viewAgentWaits } from './agent-waits-view.ts';
import { viewWorkspace, type WorkspaceView } from './workspace-view.ts';

/** Something that a person can decide now. */
export interface OpenTask {
  readonly kind: 'task' | 'approval';
  /** The node's id, and what the decision commands take: a task's step id, or a gate's node id. */
  readonly node: string;
  readonly step: string;
  readonly prompt: string;
  readonly round: number;
  readonly iteration: number;
  readonly openedAt: number;
  readonly expiresAt?: number;
  readonly canPushBack: boolean;
  /** How many candidates of `best_of` it chooses among. */
  readonly candidates?: number;
}

/** What lists show of a run, so that they never have to fold a journal. */
export interface RunSummary {
  readonly status: RunStatus;
  readonly trigger: Trigger;
  /** The name of whoever started it. */
  readonly actor?: string;
  readonly title?: string;
  readonly item?: string;
  readonly after?: RunRef;
  readonly startsItself?: boolean;
  /** The time that orders it in its queue, if not `queuedAt`. */
  readonly placeInQueue?: number;
  readonly params: string;
  readonly artifactsDir?: string;
  readonly queuedAt?: number;
  readonly startedAt?: number;
  readonly endedAt?: number;
  readonly error?: string;
  readonly held?: string;
  /** Absent for a local run that has left no files, and on a store that is not shared. */
  readonly placement?: Placement;
  /** The run is queued only to reach another machine, so its queue's limit does not apply. */
  readonly skipsLimit?: boolean;
  /** It is running, but has nothing but waits, so no process has it. */
  readonly isParked?: boolean;
  /** The worker that claimed it last. */
  readonly worker?: string;
  /** The slot that a scheduler started it for. */
  readonly scheduledAt?: number;
  /** Both are set when the workflow has a root `retry_policy`. */
  readonly autoRetryCount?: number;
  readonly autoRetryLimit?: number;
  /** The next reminder, expiry or automatic retry, while no process drives the run. */
  readonly dueAt?: number;
  /** When a run that rests goes on by itself. */
  readonly resumesAt?: number;
  /** The usage limit and the login that it waits for, also while other steps run. */
  readonly resumeReason?: string;
  readonly lostLogin?: string;
  /** The pull request that it waits for. `resumesAt` is then the time of the next poll. */
  readonly pullRequestUrl?: string;
  /** Children included. Absent when no model or coding agent was called. */
  readonly spend?: Spend;
  readonly workspace?: WorkspaceView;
  /** Oldest first. */
  readonly openTasks: readonly OpenTask[];
}

export function restsOnPullRequest({ pullRequestUrl, resumesAt }: RunSummary): boolean {
  return pullRequestUrl !== undefined && resumesAt !== undefined;
}

const LISTED_PAYLOAD = 2000;

/** `mask` sees each param before it is quoted, which could change a secret past recognition. */
export function summarise(state: RunState, mask = (text: string): string => text): RunSummary {
  const { status, trigger, queuedAt, startedAt, endedAt, error, held } = state;
  const { resumeReason, lostLogin } = viewAgentWaits(agentWaits(state)) ?? {};
  const params = formatParams({
    values: state.origin.params.values.map(([name, value]) => listed([name, mask(value)])),
  });
  return {
    status,
    trigger,
    actor: state.origin.actor?.name,
    title: titleOf(state.origin, mask),
    item: state.origin.item,
    after: state.origin.after,
    startsItself: state.origin.startsItself,
    // Work that a person has decided on must not wait behind the whole backlog.
    placeInQueue: state.origin.startsItself ? state.createdAt : undefined,
    params,
    artifactsDir: state.origin.places.artifactsDir,
    queuedAt,
    startedAt,
    endedAt,
    error,
    held,
    placement: placementOf(state),
    skipsLimit: state.skipsLimit,
    isParked: state.parked && true,
    worker: state.attempt?.worker,
    scheduledAt: state.origin.scheduledAt,
    autoRetryCount: state.workflow.retry && state.autoRetryCount,
    autoRetryLimit: state.workflow.retry?.limit,
    dueAt: dueAt(state),
    resumesAt: resumeTime(state),
    resumeReason,
    lostLogin,
    pullRequestUrl: pullRequestWait(state)?.url,
    spend: state.ledger.total,
    workspace: state.workspace && viewWorkspace(state.workspace),
    openTasks: openTasks(state),
  };
}

/** A large payload would weigh on every list and every commit. It is left out whole, since a cut could split a secret. */
function listed([name, value]: readonly [string, string]): [string, string] {
  return [name, name === 'WEBHOOK_PAYLOAD' && value.length > LISTED_PAYLOAD ? '…' : value];
}

export function openTasks(state: RunState): OpenTask[] {
  // A task stays open in a run that ended before it got to its steps, but only a retry makes it usable again.
  if (state.halt || isFinished(state.status)) return [];
  return [...state.waiting].flatMap((node) => {
    const round = openRound(node);
    if (!round) return [];
    const { id = node.id } = node.step;
    const task = taskOf(node.step);
    const isTask = task !== undefined;
    return {
      kind: isTask ? 'task' : 'approval',
      node: node.id,
      step: isTask ? id : node.id,
      prompt: round.prompt,
      round: round.number,
      iteration: round.iteration,
      openedAt: round.openedAt,
      expiresAt: expiryTime(node),
      candidates: round.candidates?.length,
      canPushBack: !isTask || task.pushBack !== undefined,
    };
  });
}
