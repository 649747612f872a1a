import { timeText } from '../values/time.ts';
import { isCodingAgent } from '../workflow/step.ts';
import { noteNews } from './apply-child.ts';
import { type Child, childOf, isAtRest, isWanted } from './children.ts';
import type { Actor, Timed } from './events.ts';
import { isInHandler } from './handlers.ts';
import { openRound, type StepNode, withEnclosing } from './node.ts';
import { nextPollAt } from './pull-request-feedback.ts';
import { freeSlots } from './readiness.ts';
import { nodeOf, type RunState } from './state.ts';
import { isHalted, setStatus, wake } from './transitions.ts';
import { describeUnavailable, type UnavailableAgent } from './unavailable-agent.ts';

// A step whose coding agent is at a usage limit, or is not logged in, is suspended as for a decision, and so are the
// loops, child calls and agent DAG around it. A time or a retry resumes it. A run that waits only for usage limits
// rests as `queued`.
//
// A step that waits for its pull request is suspended in the same way. Its time is that of the first poll, and it
// resumes only once a poll has found news.

/** `until` is absent for a lost login, which only a person can mend. */
export type AgentWait =
  | { readonly until?: number; readonly agent: UnavailableAgent; readonly pullRequest?: undefined }
  | { readonly until: number; readonly agent?: undefined; readonly pullRequest: WatchedPullRequest };

/** A pull request, as the attempt that left it waiting saw it. */
export interface AwaitedPullRequest {
  readonly url: string;
  readonly waitsFor: string;
  readonly fingerprint: string;
  /** When the forge's rate limit is over. */
  readonly notBefore?: number;
}

interface WatchedPullRequest extends AwaitedPullRequest {
  /** Since when it has had this fingerprint. */
  readonly since: number;
}

type LimitWait = AgentWait & { readonly until: number };

/** The tries in a row that ended because a step's agent was unavailable. */
export interface Outage {
  readonly firstOperation: number;
  /** It is a critic that cannot work, so the step goes on with its checks and not with another attempt. */
  readonly isOfCritic: boolean;
  /** Since when the agent has not said when its limit resets. */
  readonly unknownSince?: number;
  /** Absent once the step has resumed. */
  wait?: AgentWait;
  /** A person asked for a try at once, whatever is known of the login. */
  isRetried?: boolean;
}

export type OutageFact =
  | ({ readonly type: 'outage.began'; readonly node: string } & AgentWait)
  /** The wait of the node, or of the child that it called, is over. */
  | { readonly type: 'outage.ended'; readonly node: string; readonly child?: string }
  /** A person has asked for all the run's waits to end now. */
  | { readonly type: 'outage.retried'; readonly actor?: Actor }
  /** The attempt did not launch an agent whose login was known to be at its limit. A replay must skip it too. */
  | { readonly type: 'outage.skipped'; readonly operation: number; readonly agent: UnavailableAgent };

/** Long enough for a daily quota to be renewed. */
const PATIENCE_MS = 24 * 3_600_000;

/** The fact that makes the step wait, if its own agent or critic is unavailable for a reason that may pass. */
export function waitForAgent(state: RunState, node: StepNode, now: number): OutageFact | undefined {
  const { result, outage, stage } = node.pass;
  const agent = stage?.is === 'checked' ? stage.unavailableAgent : result?.unavailableAgent;
  if (!agent || agent.reason === 'not-installed' || !isCodingAgent(node.step) || isInHandler(state, node))
    return undefined;
  const isUnknown = hasUnknownReset(agent);
  if (isUnknown && now - (outage?.unknownSince ?? now) >= PATIENCE_MS) return undefined;
  return { type: 'outage.began', node: node.id, until: agent.retryAt, agent };
}

export function waitForPullRequest(node: StepNode, awaited: AwaitedPullRequest, now: number): OutageFact {
  const first = node.attempts.find(({ result }) => result?.awaited?.fingerprint === awaited.fingerprint);
  const since = first?.endedAt ?? now;
  const until = Math.max(nextPollAt(since, now), awaited.notBefore ?? 0);
  return { type: 'outage.began', node: node.id, until, pullRequest: { ...awaited, since } };
}

export function pullRequestWait(state: RunState): WatchedPullRequest | undefined {
  return waitingSteps(state).find(({ wait }) => wait.pullRequest)?.wait.pullRequest;
}

function hasUnknownReset({ reason, resetsAt }: UnavailableAgent): boolean {
  return reason === 'usage-limit' && resetsAt === undefined;
}

/** Ends the waits whose time has come. Under `max_active_steps` they end one at a time, as each takes a slot. */
export function endedOutages(state: RunState, now: number, hasNews = false): OutageFact[] {
  const due = resumable(state).filter((step) => (endsByTime(step) ? (step.wait.until ?? Infinity) <= now : hasNews));
  return due
    .slice(0, state.workflow.maxActiveSteps > 0 ? 1 : undefined)
    .map(({ node, child }) => ({ type: 'outage.ended', node: node.id, child: child?.id }));
}

export function nextOutageEnd(state: RunState): number {
  return (
    soonestLimit(
      resumable(state)
        .filter(endsByTime)
        .map(({ wait }) => wait),
    )?.until ?? Number.POSITIVE_INFINITY
  );
}

function endsByTime({ node, wait }: WaitingStep): boolean {
  return !wait.pullRequest || node.pass.outage?.isRetried === true;
}

export function soonestLimit(waits: readonly AgentWait[]): LimitWait | undefined {
  let soonest: LimitWait | undefined;
  for (const { until, ...wait } of waits)
    if (until !== undefined && until < (soonest?.until ?? Number.POSITIVE_INFINITY)) soonest = { ...wait, until };
  return soonest;
}

export function lostLogin(waits: readonly AgentWait[]): AgentWait | undefined {
  return waits.find(({ until }) => until === undefined);
}

/** The waits that stand for all those of the run and its children: the soonest usage limit, and a lost login. */
export function agentWaits(state: RunState): AgentWait[] {
  const waits = waitingSteps(state).map(({ wait }) => wait);
  return [soonestLimit(waits), lostLogin(waits)].filter((wait) => wait !== undefined);
}

/** What the step itself waits for, or else its child runs. */
export function agentWaitsOf(state: RunState, { status, pass }: StepNode): AgentWait[] {
  if (status !== 'waiting' || state.halt) return [];
  if (pass.outage?.wait) return [pass.outage.wait];
  return [...pass.children.keys()].flatMap((id) => state.children.byId.get(id)?.agentWaits ?? []);
}

/** Whether the run has let go of its process without having finished. `run.queued` clears `endedAt`. */
export function isResting({ status, endedAt }: RunState): boolean {
  return status === 'waiting' || (status === 'queued' && endedAt !== undefined);
}

/** When a resting run goes on by itself. */
export function resumeTime(state: RunState): number | undefined {
  return isResting(state) ? soonestLimit(agentWaits(state))?.until : undefined;
}

/** Whether a task or gate is open in the run or below it. A loop waits only through the steps of its body. */
export function awaitsDecision({ waiting }: RunState): boolean {
  return [...waiting].some((node) => {
    const { loop, outage, result } = node.pass;
    return openRound(node) !== undefined || !(loop ?? outage?.wait ?? result?.unavailableAgent);
  });
}

export function awaitsPerson(state: RunState): boolean {
  return awaitsDecision(state) || lostLogin(agentWaits(state)) !== undefined;
}

export function reasonOf({ agent, pullRequest }: AgentWait): string {
  return agent ? describeUnavailable(agent) : `the pull request ${pullRequest.url} waits for ${pullRequest.waitsFor}`;
}

export function describeAgentWait(wait: AgentWait): string {
  const { agent, until } = wait;
  const reason = reasonOf(wait);
  if (!agent) return reason;
  if (until === undefined) return `${reason}; log in, and then retry the run`;
  return until === agent.resetsAt ? reason : `${reason}; the next try is at ${timeText(until)}`;
}

export function applyOutageFact(state: RunState, event: Timed<OutageFact>): void {
  switch (event.type) {
    case 'outage.began':
      suspendForAgent(state, nodeOf(state, event.node), event, event.at);
      break;
    case 'outage.ended': {
      const node = nodeOf(state, event.node);
      if (event.child) {
        childOf(state, event.child).agentWaits = undefined;
        noteNews(state, event.child);
      } else if (node.pass.outage) node.pass.outage.wait = undefined;
      wake(state, node);
      break;
    }
    case 'outage.retried':
      for (const { node, child, wait } of waitingSteps(state)) {
        const ended = { ...wait, until: event.at };
        if (child) child.agentWaits = [ended];
        else if (node.pass.outage) Object.assign(node.pass.outage, { wait: ended, isRetried: true });
      }
      break;
    case 'outage.skipped': {
      const operation = state.operations.get(event.operation);
      if (operation) operation.skippedAgents = [...(operation.skippedAgents ?? []), event.agent];
    }
  }
}

function suspendForAgent(state: RunState, node: StepNode, wait: AgentWait, at: number): void {
  const { until, agent } = wait;
  const { pass } = node;
  const record = node.attempts.at(-1);
  const isOfCritic = pass.stage?.is === 'checked';
  if (record && isOfCritic) record.check = undefined;
  else if (record?.result) record.result = { ...record.result, outcome: 'waiting' };
  pass.outage = {
    isOfCritic,
    firstOperation: pass.outage?.firstOperation ?? record?.operation ?? 0,
    unknownSince: agent && hasUnknownReset(agent) ? (pass.outage?.unknownSince ?? at) : undefined,
    wait: wait.pullRequest ? { until: wait.until, pullRequest: wait.pullRequest } : { until, agent: wait.agent },
  };
  pass.stage = { is: 'suspended' };
  setStatus(state, node, 'waiting');
}

interface WaitingStep {
  readonly node: StepNode;
  readonly child?: Child;
  readonly wait: AgentWait;
}

function waitingSteps(state: RunState): WaitingStep[] {
  const steps: WaitingStep[] = [];
  for (const node of state.waiting) if (node.pass.outage?.wait) steps.push({ node, wait: node.pass.outage.wait });
  for (const child of state.children.open) {
    if (!child.agentWaits || !isAtRest(child) || !isWanted(state, child)) continue;
    const node = state.nodes.get(child.callers[0] ?? '');
    if (node?.pass.children.has(child.id)) for (const wait of child.agentWaits) steps.push({ node, child, wait });
  }
  return steps.filter(({ node }) => !isHalted(state, node));
}

/** A top-level step that waits has given up its slot under `max_active_steps`, and needs one to go on. */
function resumable(state: RunState): WaitingStep[] {
  const hasSlot = ({ node }: WaitingStep): boolean =>
    withEnclosing(node).at(-1)?.status !== 'waiting' || freeSlots(state) > 0;
  return waitingSteps(state).filter(hasSlot);
}
