import { existsSync } from 'node:fs';
import type { QueueBlocker } from '../../cluster/placement/why-elsewhere.ts';
import { calledHandler } from '../../run/handlers.ts';
import type { StepNode } from '../../run/node.ts';
import { unmetPrecondition, whyPartial } from '../../run/outcome.ts';
import { viewUsage } from '../../run/spend.ts';
import type { RunState } from '../../run/state.ts';
import { isFinished, runStatuses } from '../../run/status.ts';
import { earlierHandlers } from '../../run/views/attempts.ts';
import type * as summary from '../../run/views/summary.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { hasArtifacts } from '../../services/logs/artifacts.ts';
import { fetchAgentLogs } from '../../services/logs/last-activity.ts';
import { isInterrupted, type RunRow, repositoryOfRun, storedArtifacts } from '../../services/runs/read-runs.ts';
import { whyQueued } from '../../services/runs/why-queued.ts';
import { timeText } from '../../values/time.ts';
import { fullName, tagOf } from '../../workflow/full-name.ts';
import { stemOf } from '../../workflow/source/workflow-source.ts';
import type { HandlerKind } from '../../workflow/workflow.ts';
import type { Node } from '../schemas/nodes.ts';
import type { OpenTask, RunDetails, RunSummary } from '../schemas/runs.ts';
import { agentView } from './agent.ts';
import { nodeView } from './node.ts';
import { conditionView } from './step.ts';
import { spanView } from './time.ts';

export async function summaryView(engine: Engine, row: RunRow): Promise<RunSummary> {
  return rowView(row, (await whyQueued(engine, [row]))(row), await storedArtifacts(engine, [row]));
}

export async function summaryViews(engine: Engine, rows: readonly RunRow[]): Promise<RunSummary[]> {
  const holdsOf = await whyQueued(engine, rows);
  const stored = await storedArtifacts(engine, rows);
  return rows.map((row) => rowView(row, holdsOf(row), stored));
}

function rowView(row: RunRow, holds: readonly QueueBlocker[], stored?: ReadonlySet<string>): RunSummary {
  const { status } = row;
  const conditions = holds.map((hold) => ({
    type: 'Queued',
    status: 'True',
    ...hold,
    checkedAt: timeText(Date.now()),
  }));
  return {
    dagRunId: row.id,
    name: row.name,
    repository: repositoryOfRun(row),
    title: row.title,
    item: row.item,
    after: row.after && { name: row.after.name, dagRunId: row.after.id },
    status: runStatuses.indexOf(status),
    statusLabel: status,
    createdAt: timeText(row.createdAt),
    queuedAt: timeText(row.queuedAt) || undefined,
    scheduleTime: timeText(row.scheduledAt) || undefined,
    ...spanView(row.startedAt, isFinished(status) ? row.endedAt : undefined),
    artifactsAvailable: stored?.has(row.key) || hasArtifacts(row.artifactsDir),
    autoRetryCount: row.autoRetryCount ?? 0,
    autoRetryLimit: row.autoRetryLimit,
    autoRetryAt: (status === 'failed' && timeText(row.dueAt)) || undefined,
    resumesAt: timeText(row.resumesAt) || undefined,
    resumeReason: row.resumeReason,
    pullRequestUrl: row.pullRequestUrl,
    lostLogin: row.lostLogin,
    params: row.params,
    labels: [...row.labels],
    tags: [...row.labels],
    queue: row.queue,
    triggerType: row.trigger === 'restart' ? 'manual' : row.trigger,
    triggerActor: row.actor,
    workerId: row.worker,
    error: row.error,
    conditions: conditions.length > 0 ? conditions : undefined,
    interrupted: isInterrupted(row),
    seq: row.seq,
    usage: viewUsage(row.spend),
    gitWorkspace: row.workspace,
    openTasks: row.openTasks.map(openTaskView),
  };
}

/** What stands for the latest run of a workflow that has had none. */
export function neverRunView(name: string): RunSummary {
  return {
    ...{ dagRunId: '', name, status: 0, statusLabel: 'not_started', createdAt: '', startedAt: '', finishedAt: '' },
    ...{ artifactsAvailable: false, autoRetryCount: 0, params: '', labels: [], tags: [], queue: '' },
    ...{ triggerType: 'unknown', interrupted: false, seq: 0, openTasks: [] },
  };
}

export function openTaskView({ node, openedAt, expiresAt, ...task }: summary.OpenTask): OpenTask {
  return { ...task, nodeId: node, openedAt: timeText(openedAt), expiresAt: timeText(expiresAt) || undefined };
}

export async function detailsView(engine: Engine, row: RunRow, state: RunState): Promise<RunDetails> {
  const { origin, workflow } = state;
  await fetchAgentLogs(engine, state);
  const view = (node: StepNode): Node => nodeView(state, node, isInterrupted(row));
  const handler = (kind: HandlerKind): Node | undefined => {
    const node = calledHandler(state, kind);
    return node && view(node);
  };
  return {
    ...(await summaryView(engine, row)),
    type: workflow.type,
    description: workflow.description,
    rootDAGRunName: (origin.root ?? origin).name,
    rootDAGRunId: (origin.root ?? origin).id,
    parentDAGRunName: origin.parent?.name,
    parentDAGRunId: origin.parent?.id,
    parentNodeId: origin.parent?.node,
    attemptId: state.attempt?.id,
    sourceFileName: existsSync(origin.file) ? fullName(stemOf(origin.file), tagOf(origin.name)) : undefined,
    log: origin.places.logFile,
    nodes: [...state.steps.nodes.values()].map(view),
    loopNodes: [...state.nodes.values()].filter(({ graph }) => graph.item).map(view),
    onInit: handler('init'),
    onSuccess: handler('success'),
    onFailure: handler('failure'),
    onAbort: handler('abort'),
    onExit: handler('exit'),
    onWait: handler('wait'),
    earlierHandlers: earlierHandlers(state).map(view),
    ...agentView(state, isInterrupted(row)),
    preconditions: workflow.preconditions.map(conditionView),
    unmetPrecondition: unmetPrecondition(state),
    budget: state.budget,
    shortfall: whyPartial(state),
    stopping: state.halt !== undefined && !isFinished(state.status),
    hasReviews: state.roundCount > 0 || state.decidedRuns.size > 0,
    humanTaskResumePending: state.status === 'queued' && state.startedAt !== undefined && state.held !== undefined,
    refusedDecisions: state.refusals.map(({ node, actor, reason, at }) => ({
      nodeId: node,
      by: actor.name,
      reason,
      at: timeText(at),
    })),
  };
}
