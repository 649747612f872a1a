import { isCodingAgent } from '../../workflow/step.ts';
import type { Workflow } from '../../workflow/workflow.ts';
import { apply, fold } from '../apply.ts';
import type { RunEvent } from '../events.ts';
import { openRound, type StepNode } from '../node.ts';
import { type Spend, spendOf } from '../spend.ts';
import { DIRECTOR, type RunState } from '../state.ts';
import { isFinished, type RunStatus } from '../status.ts';
import { extend, type Span } from './spans.ts';

/**
 * What insights keep of one finished run. It outlives the journal, so no field may change its meaning. Only `spend`
 * includes the run's children, which have digests of their own.
 */
export interface Digest {
  /** Its full name. */
  readonly workflow: string;
  readonly endedAt: number;
  readonly status: RunStatus;
  readonly hasLanded: boolean;
  /** A task was left undecided until it expired. */
  readonly hasExpired: boolean;
  readonly approvals: number;
  /** How often a person pushed the work back or rejected it. */
  readonly refusals: number;
  /** Those that did the work, which a critic does not. */
  readonly agents: readonly string[];
  readonly models: readonly string[];
  readonly spend?: Spend;
  readonly agentSpans: readonly Span[];
  readonly peopleSpans: readonly Span[];
}

interface Tally {
  approvals: number;
  refusals: number;
  readonly agents: Set<string>;
  readonly models: Set<string>;
  agentSpans: Span[];
  peopleSpans: Span[];
}

const NOTHING_SPENT: Spend = { ...spendOf({ usd: 0 }), calls: 0, uncounted: 0 };

/** The digest of a run as it last finished. Undefined if it never has. */
export function digestOf(workflow: Workflow, journal: readonly RunEvent[]): Digest | undefined {
  const end = journal.findLastIndex((event) => event.type === 'run.ended' && isFinished(event.status));
  if (end < 0) return undefined;
  const events = journal.slice(1, end + 1);
  const paid = new Set(events.flatMap((event) => (event.type === 'usage.recorded' ? event.operation : [])));
  const state = fold(workflow, journal.slice(0, 1));
  const tally: Tally = {
    approvals: 0,
    refusals: 0,
    agents: new Set(),
    models: new Set(),
    agentSpans: [],
    peopleSpans: [],
  };
  let now = state.createdAt;
  for (const event of events) {
    if (!isFinished(state.status)) {
      if (waitsForAgent(state, paid)) extend(tally.agentSpans, [now, event.at]);
      if (waitsForPerson(state)) extend(tally.peopleSpans, [now, event.at]);
    }
    count(tally, state, event);
    apply(state, event);
    now = event.at;
  }
  return {
    ...tally,
    workflow: state.origin.name,
    endedAt: now,
    status: state.status,
    hasLanded: state.workspace?.landed !== undefined,
    hasExpired: [...state.nodes.values()].some(({ rounds }) => rounds.at(-1)?.expiredAt !== undefined),
    agents: tally.agents.size > 0 ? [...tally.agents] : writtenAgents(state),
    models: [...tally.models],
    // What a fork inherited was paid for by the run that it came from.
    spend: state.ledger.total ?? (state.workspace?.forkedFrom && NOTHING_SPENT),
  };
}

/** `paid` has the operations that called a model or a coding agent. */
function waitsForAgent({ operations, waiting }: RunState, paid: ReadonlySet<number>): boolean {
  for (const { number, kind, node } of operations.values()) {
    // The attempt of an agent DAG's model stays open while the steps that it chose are at work.
    if (node?.id === DIRECTOR && operations.size > 1) continue;
    if (paid.has(number) || (isCodingAgent(node?.step) && (kind === 'attempt' || kind === 'check'))) return true;
  }
  for (const { pass } of waiting) if (pass.outage?.wait?.agent && pass.outage.wait.until !== undefined) return true;
  return false;
}

function waitsForPerson({ waiting }: RunState): boolean {
  for (const node of waiting) {
    const wait = node.pass.outage?.wait;
    const isLoginLost = wait !== undefined && wait.until === undefined;
    if (openRound(node) || wait?.pullRequest || isLoginLost) return true;
  }
  return false;
}

/** `state` is as it was before the event. */
function count(tally: Tally, state: RunState, event: RunEvent): void {
  switch (event.type) {
    case 'task.completed':
      if (isReview(state, state.nodes.get(event.node))) tally.approvals += 1;
      break;
    case 'task.pushed-back':
    case 'task.rejected':
      if (isReview(state, state.nodes.get(event.node))) tally.refusals += 1;
      break;
    case 'step.returned':
      if (state.nodes.get(event.node)?.pass.result?.given?.isFromPerson) tally.refusals += 1;
      break;
    case 'pull-request.changed':
      // A retry finds the pull request as it was, and records that again.
      if (event.status === state.workspace?.pullRequest?.state) break;
      if (event.status === 'merged') tally.approvals += 1;
      if (event.status === 'closed') tally.refusals += 1;
      break;
    case 'usage.recorded': {
      const operation = state.operations.get(event.operation);
      if (event.launch === undefined) tally.models.add(event.source);
      else if (operation?.kind === 'attempt' && isCodingAgent(operation.node?.step)) {
        tally.agents.add(event.source);
        if (event.model) tally.models.add(event.model);
      }
      break;
    }
    case 'workspace.forked':
      // The time so far passed in the run that it came from.
      Object.assign(tally, { agentSpans: [], peopleSpans: [] });
      break;
  }
}

/** A question about a red baseline, or one from an agent DAG's model, judges no work. */
function isReview({ agent }: RunState, node: StepNode | undefined): boolean {
  return !node?.rounds.at(-1)?.isBeforeWork && !(agent && node?.id === 'ask_user');
}

/** For a run that launched no agent itself, such as a fork: those that its steps name outright. */
function writtenAgents({ nodes }: RunState): string[] {
  const names = [...nodes.values()].flatMap(({ step: { body }, attempts }) =>
    attempts.length > 0 && body.kind === 'action' && body.isCodingAgent ? [body.inputs.provider] : [],
  );
  return [...new Set(names)].flatMap((name) => (typeof name === 'string' && !name.includes('$') ? name : []));
}
