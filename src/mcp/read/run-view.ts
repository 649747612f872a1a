import { agentWaitsOf } from '../../run/agent-waits.ts';
import { attemptMark } from '../../run/decisions.ts';
import type { RunOrigin } from '../../run/events.ts';
import { calledHandler } from '../../run/handlers.ts';
import { openRound, type Round, type StepNode } from '../../run/node.ts';
import { unmetPrecondition } from '../../run/outcome.ts';
import { isActive, isFinished, runStatuses, stepStatuses } from '../../run/status.ts';
import { viewAgentWaits } from '../../run/views/agent-waits-view.ts';
import { viewChecks } from '../../run/views/checks-view.ts';
import { messagesTo } from '../../run/views/message-view.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { fetchAgentLogs, lastActivityOf } from '../../services/logs/last-activity.ts';
import { reviewOf, type Subject } from '../../services/review/read-reviews.ts';
import { inboxOf } from '../../services/runs/inbox.ts';
import { isInterrupted, type RunRow, readRun, repositoryOfRun } from '../../services/runs/read-runs.ts';
import { whyQueued } from '../../services/runs/why-queued.ts';
import { timeText } from '../../values/time.ts';
import type { Fields } from '../tool.ts';
import { type ResourceAddress, uriOf } from '../uris.ts';

const HANDLERS = [
  ['onInit', 'init'],
  ['onSuccess', 'success'],
  ['onFailure', 'failure'],
  ['onAbort', 'abort'],
  ['onExit', 'exit'],
  ['onWait', 'wait'],
] as const;

export function timeOf(at: number | undefined): string | undefined {
  return at === undefined ? undefined : timeText(at);
}

export function unlessEmpty<Item>(items: readonly Item[]): readonly Item[] | undefined {
  return items.length > 0 ? items : undefined;
}

export function statusView(row: RunRow): Fields {
  return {
    status: runStatuses.indexOf(row.status),
    statusLabel: row.status,
    interrupted: isInterrupted(row) || undefined,
    resumesAt: timeOf(row.resumesAt),
    resumeReason: row.resumeReason,
    pullRequestUrl: row.pullRequestUrl,
    lostLogin: row.lostLogin,
  };
}

export function stepStatusView(row: RunRow, { status }: StepNode): Fields {
  const interrupted = (isInterrupted(row) && isActive(status)) || undefined;
  return { status: stepStatuses.indexOf(status), statusLabel: status, interrupted };
}

export function rowView(row: RunRow): Fields {
  const { name, id: dagRunId, status } = row;
  return {
    name,
    dagRunId,
    repository: repositoryOfRun(row),
    title: row.title,
    item: row.item,
    after: row.after && { name: row.after.name, dagRunId: row.after.id },
    uri: uriOf({ target: 'run', name, dagRunId }),
    ...statusView(row),
    queuedAt: timeOf(row.queuedAt),
    startedAt: timeOf(row.startedAt),
    finishedAt: timeOf(isFinished(status) ? row.endedAt : undefined),
    labels: unlessEmpty(row.labels),
    gitWorkspace: row.workspace,
  };
}

/** The open tasks and gates of a root run and of the runs below it, each as a decision names it. */
export async function waitingView(engine: Engine, root: RunRow): Promise<readonly Fields[] | undefined> {
  const views = (await inboxOf(engine, root)).map(
    ({ run, task: { node: stepName, kind, prompt, round, iteration } }) => {
      const subRunId = run.parentKey && run.id;
      const reviewUri = uriOf({ target: 'review', name: root.name, dagRunId: root.id, subRunId, stepName });
      return { stepName, subDAGRunId: subRunId, kind, prompt, round, iteration, reviewUri };
    },
  );
  return unlessEmpty(views);
}

export async function runDetail(engine: Engine, row: RunRow): Promise<Fields> {
  const state = await readRun(engine, row);
  const { origin, status, held, startedAt } = state;
  const { root, parent } = origin;
  const holds = (await whyQueued(engine, [row]))(row);
  await fetchAgentLogs(engine, state);
  const steps: Fields[] = [];
  for (const node of state.nodes.values()) {
    // A loop's body is left out, but for what someone has to decide.
    if (node.graph === state.steps || openRound(node)) steps.push(await stepView(engine, row, { state, node }));
  }
  const handlers: Fields = {};
  for (const [name, kind] of HANDLERS) {
    const node = calledHandler(state, kind);
    if (node) handlers[name] = await stepView(engine, row, { state, node });
  }
  return {
    ...rowView(row),
    uri: uriOf(resourceAddress(origin, 'run')),
    logsUri: parent ? undefined : uriOf(resourceAddress(origin, 'run_logs')),
    attemptId: attemptMark(state),
    params: row.params || undefined,
    error: state.error,
    unmetPrecondition: unmetPrecondition(state),
    conditions: unlessEmpty(holds.map((hold) => ({ type: 'Queued', status: 'True', ...hold }))),
    humanTaskResumePending: (status === 'queued' && startedAt !== undefined && held !== undefined) || undefined,
    rootRun: root && { name: root.name, dagRunId: root.id },
    parentRun: parent && { name: parent.name, dagRunId: parent.id },
    waiting: parent ? undefined : await waitingView(engine, row),
    steps,
    handlers: Object.keys(handlers).length > 0 ? handlers : undefined,
  };
}

/** A child run is named through its root. */
export function resourceAddress(origin: RunOrigin, target: string, stepName?: string): ResourceAddress {
  const { name, id } = origin.root ?? origin;
  return { target, name, dagRunId: id, subRunId: origin.parent && origin.id, stepName };
}

async function stepView(engine: Engine, row: RunRow, subject: Subject): Promise<Fields> {
  const { state, node } = subject;
  const { pass } = node;
  const children = [...pass.children.values()].map(({ id, name }) => ({
    dagRunId: id,
    dagName: name,
    uri: uriOf({ ...resourceAddress(state.origin, 'run'), subRunId: id }),
  }));
  const round = openRound(node);
  return {
    name: node.id,
    id: node.step.id,
    ...stepStatusView(row, node),
    logUri: uriOf(resourceAddress(state.origin, 'step_log', node.id)),
    startedAt: timeOf(pass.startedAt),
    finishedAt: timeOf(pass.endedAt),
    error: pass.error,
    ...viewAgentWaits(agentWaitsOf(state, node)),
    lastActivityAt: lastActivityOf(state, node),
    retryCount: pass.retries || undefined,
    told: messagesTo(state, node),
    lastCheck: node.checks ? undefined : pass.result && node.attempts.at(-1)?.check,
    checks: node.checks && viewChecks(node),
    subRuns: unlessEmpty(children),
    ...(round && (await questionView(engine, subject, round))),
  };
}

async function questionView(engine: Engine, subject: Subject, round: Round): Promise<Fields> {
  const review = await reviewOf(engine, subject);
  if (review.state !== 'open') return {};
  const { state, node } = subject;
  const earlierFeedback = node.rounds.flatMap(({ number, decision }) =>
    decision?.kind === 'pushed-back'
      ? {
          round: number,
          by: decision.actor.name,
          at: timeOf(decision.at),
          inputs: decision.input,
          fromRound: decision.fromRound,
        }
      : [],
  );
  const question = {
    prompt: round.prompt,
    checks: unlessEmpty(review.rounds.at(-1)?.checks ?? []),
    round: round.number,
    iteration: round.iteration,
    expiresAt: review.expiresAt,
    rewindTo: review.pushBack?.rewindTo,
    feedbackForm: review.pushBack?.form,
    notes: unlessEmpty(review.rounds.at(-1)?.notes ?? []),
    earlierFeedback,
    artifacts: round.artifacts,
    limitsReached: unlessEmpty(review.limitsReached),
    reviewUri: uriOf(resourceAddress(state.origin, 'review', node.id)),
    diffUri: uriOf(resourceAddress(state.origin, 'diff', node.id)),
  };
  const { approval } = node.step;
  if (!approval) return { humanTask: { ...question, form: review.form } };
  return { approval: { ...question, input: approval.input, required: approval.required } };
}
