import { timeText } from '../values/time.ts';
import { isCodingAgent } from '../workflow/step.ts';
import { noteNews } from './apply-child.ts';
import { type Child, childOf, isAtRest, isWanted } from './children.ts';
import type { Actor, Timed } from './events.ts';
import { isInHandler } from './handlers.ts';
import { openRound, type StepNode, withEnclosing } from './node.ts';
import { freeSlots } from './readiness.ts';
import { nodeOf, type RunState } from './state.ts';
import { isHalted, setStatus, wake } from './transitions.ts';
import { describeUnavailable, type UnavailableAgent } from './unavailable-agent.ts';

// A step whose coding agent is at a usage limit is suspended, as for a person, and so are the loops, child calls and
// agent DAG around it. A time resumes it in place of a decision. A run with only such waits rests as `queued`.

export interface LimitWait {
  readonly until: number;
  readonly agent: UnavailableAgent;
}

/** The attempts in a row that ended because a step's agent was unavailable. */
export interface Outage {
  readonly firstOperation: number;
  /** Since when the agent has not said when its limit resets. */
  readonly unknownSince?: number;
  /** Absent once the step has resumed. */
  wait?: LimitWait;
  /** A person asked for a try at once, whatever is known of the login. */
  isHurried?: boolean;
}

export type LimitFact =
  | ({ readonly type: 'limit.reached'; readonly node: string } & LimitWait)
  /** The wait of the node, or of the child that it called, is over. */
  | { readonly type: 'limit.lifted'; readonly node: string; readonly child?: string }
  /** A retry has ended the run's waits early. */
  | { readonly type: 'limit.hurried'; readonly actor?: Actor }
  /** The attempt did not launch an agent whose login was known to be at its limit. A replay must skip it too. */
  | { readonly type: 'limit.skipped'; readonly operation: number; readonly agent: UnavailableAgent };

/** Long enough for a daily quota to be renewed. */
const PATIENCE_MS = 24 * 3_600_000;

/** The fact that makes the step wait, if its own agent is at a usage limit that may yet be lifted. */
export function waitForLimit(state: RunState, node: StepNode, now: number): LimitFact | undefined {
  const { result, outage } = node.pass;
  const agent = result?.unavailableAgent;
  if (agent?.retryAt === undefined || !isCodingAgent(node.step) || isInHandler(state, node)) return undefined;
  if (agent.resetsAt === undefined && now - (outage?.unknownSince ?? now) >= PATIENCE_MS) return undefined;
  return { type: 'limit.reached', node: node.id, until: agent.retryAt, agent };
}

/** Ends the waits whose time has come. Under `max_active_steps` they end one at a time, as each takes a slot. */
export function liftedLimits(state: RunState, now: number): LimitFact[] {
  const due = resumableWaits(state).filter(({ wait }) => wait.until <= now);
  return due
    .slice(0, state.workflow.maxActiveSteps > 0 ? 1 : undefined)
    .map(({ node, child }) => ({ type: 'limit.lifted', node: node.id, child: child?.id }));
}

export function soonestLimitWait(state: RunState): LimitWait | undefined {
  return soonest(resumableWaits(state).map(({ wait }) => wait));
}

export function soonest(waits: readonly (LimitWait | undefined)[]): LimitWait | undefined {
  return waits.reduce((first, each) => (each && (!first || each.until < first.until) ? each : first), undefined);
}

/** Whether the run has let go of its process without having finished. `run.queued` clears `endedAt`. */
export function isResting({ status, endedAt }: Pick<RunState, 'status' | 'endedAt'>): boolean {
  return status === 'waiting' || (status === 'queued' && endedAt !== undefined);
}

/** The wait whose end wakes a resting run. */
export function restingWait(state: RunState): LimitWait | undefined {
  return isResting(state) ? soonestLimitWait(state) : undefined;
}

/** What the step itself waits for, or else the soonest wait of its child runs. */
export function limitWaitOf(state: RunState, { status, pass }: StepNode): LimitWait | undefined {
  if (status !== 'waiting' || state.halt) return undefined;
  return pass.outage?.wait ?? soonest([...pass.children.keys()].map((id) => state.children.byId.get(id)?.limitWait));
}

/** Whether none of the run's waiting steps needs a person. A loop waits only through the steps of its body. */
export function waitsOnlyForLimits({ waiting }: RunState): boolean {
  return [...waiting].every((node) => {
    const { loop, outage, result } = node.pass;
    return !openRound(node) && Boolean(loop ?? outage?.wait ?? result?.unavailableAgent);
  });
}

export function describeLimitWait({ agent, until }: LimitWait): string {
  return `${describeUnavailable(agent)}; the next try is at ${timeText(until)}`;
}

export function applyLimitFact(state: RunState, event: Timed<LimitFact>): void {
  switch (event.type) {
    case 'limit.reached':
      suspendForAgent(state, nodeOf(state, event.node), event, event.at);
      break;
    case 'limit.lifted': {
      const node = nodeOf(state, event.node);
      if (event.child) {
        childOf(state, event.child).limitWait = undefined;
        noteNews(state, event.child);
      } else if (node.pass.outage) node.pass.outage.wait = undefined;
      wake(state, node);
      break;
    }
    case 'limit.hurried':
      for (const { node, child, wait } of limitWaits(state)) {
        const ended = { ...wait, until: event.at };
        if (child) child.limitWait = ended;
        else if (node.pass.outage) Object.assign(node.pass.outage, { wait: ended, isHurried: true });
      }
      break;
    case 'limit.skipped': {
      const operation = state.operations.get(event.operation);
      if (operation) operation.skippedAgents = [...(operation.skippedAgents ?? []), event.agent];
    }
  }
}

function suspendForAgent(state: RunState, node: StepNode, { until, agent }: LimitWait, at: number): void {
  const { pass } = node;
  const record = node.attempts.at(-1);
  if (record?.result) record.result = { ...record.result, outcome: 'waiting' };
  pass.outage = {
    firstOperation: pass.outage?.firstOperation ?? record?.operation ?? 0,
    unknownSince: agent.resetsAt === undefined ? (pass.outage?.unknownSince ?? at) : undefined,
    wait: { until, agent },
  };
  pass.stage = { is: 'suspended' };
  setStatus(state, node, 'waiting');
}

interface WaitingStep {
  readonly node: StepNode;
  readonly child?: Child;
  readonly wait: LimitWait;
}

function limitWaits(state: RunState): WaitingStep[] {
  const waits: WaitingStep[] = [];
  for (const node of state.waiting) if (node.pass.outage?.wait) waits.push({ node, wait: node.pass.outage.wait });
  for (const child of state.children.open) {
    if (!child.limitWait || !isAtRest(child) || !isWanted(state, child)) continue;
    const node = state.nodes.get(child.callers[0] ?? '');
    if (node?.pass.children.has(child.id)) waits.push({ node, child, wait: child.limitWait });
  }
  return waits.filter(({ node }) => !isHalted(state, node));
}

/** A top-level step that waits has given up its slot under `max_active_steps`, and needs one to go on. */
function resumableWaits(state: RunState): WaitingStep[] {
  const hasSlot = ({ node }: WaitingStep): boolean =>
    withEnclosing(node).at(-1)?.status !== 'waiting' || freeSlots(state) > 0;
  return limitWaits(state).filter(hasSlot);
}
