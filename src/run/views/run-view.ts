import type { JsonObject } from '../../values/json.ts';
import type { Published } from '../../values/outputs/spec.ts';
import type { Form } from '../../workflow/form.ts';
import { runLabel, shortName } from '../../workflow/full-name.ts';
import { formatParams } from '../../workflow/params/supplied.ts';
import { isCodingAgent, type Step, type StepBody, taskOf } from '../../workflow/step.ts';
import type { Budget } from '../../workflow/workflow.ts';
import { agentWaits, agentWaitsOf } from '../agent-waits.ts';
import { expiryTime } from '../deadlines.ts';
import type { Actor, AttemptResult, Trigger } from '../events.ts';
import type { Evidence, FileChanges } from '../evidence.ts';
import { stepLogs } from '../log-paths.ts';
import { type AttemptCheck, type Graph, openRound, type Round, type RoundDecision, type StepNode } from '../node.ts';
import { unmetPrecondition } from '../outcome.ts';
import { autoRetryTime } from '../retry.ts';
import { type UsageView, viewUsage } from '../spend.ts';
import type { RunState } from '../state.ts';
import { isActive, type RunStatus, type StepStatus } from '../status.ts';
import { logsOf } from '../step-context.ts';
import { titleOf } from '../title.ts';
import { type AgentView, viewAgent } from './agent-view.ts';
import { type AgentWaitsView, viewAgentWaits } from './agent-waits-view.ts';
import { type ChecksView, viewChecks, viewRoundChecks } from './checks-view.ts';
import { type MessageView, messagesTo } from './message-view.ts';
import { roundWork } from './round-work.ts';
import { viewWorkspace, type WorkspaceView } from './workspace-view.ts';

// Times are RFC 3339 in UTC, to the millisecond.

/** `interrupted`: the journal says that the run is running, but its process has died. */
export type ShownStatus = RunStatus | 'interrupted';

export interface RunView extends AgentWaitsView {
  /** The short name. */
  readonly name: string;
  /** For a repository's workflow: the checkout that it was started from. */
  readonly repository?: string;
  readonly id: string;
  readonly title?: string;
  readonly item?: string;
  /** The run that it comes after, as `name:id`. */
  readonly after?: string;
  readonly status: ShownStatus;
  readonly error?: string;
  readonly unmetPrecondition?: string;
  /** Why a queued run could not start. */
  readonly held?: string;
  /** When a scheduler will retry it, as its root `retry_policy` says. */
  readonly retryAt?: string;
  readonly autoRetryCount: number;
  readonly trigger: Trigger;
  readonly scheduledAt?: string;
  readonly params: string;
  readonly labels: readonly string[];
  readonly queue: string;
  readonly createdAt: string;
  readonly startedAt?: string;
  readonly endedAt?: string;
  readonly log: string;
  readonly artifactsDir?: string;
  /** Here and below, absent when no model or coding agent was called. */
  readonly usage?: UsageView;
  readonly budget?: Budget;
  readonly steps: readonly StepView[];
  /** The handlers that have been called. */
  readonly handlers: readonly StepView[];
  readonly agent?: AgentView;
  readonly workspace?: WorkspaceView;
  readonly refusals: readonly { step: string; actor: Actor; reason: string; at: string }[];
}

export interface StepView extends AgentWaitsView {
  readonly name: string;
  readonly id?: string;
  readonly status: StepStatus | 'interrupted';
  readonly depends: readonly string[];
  /** As written, with no reference resolved. */
  readonly commands: readonly string[];
  readonly startedAt?: string;
  readonly endedAt?: string;
  readonly exitCode?: number;
  readonly error?: string;
  readonly retries: number;
  readonly repeatIndex: number;
  readonly limitReached: boolean;
  readonly iteration: number;
  readonly stdout?: string;
  readonly stderr?: string;
  /** The path of a coding agent's activity log, which need not exist. */
  readonly activity?: string;
  /** When a coding agent that is at work last did anything. It comes from the logs, so `readView` adds it. */
  readonly lastActivityAt?: string;
  /** Over all of its attempts. */
  readonly usage?: UsageView;
  /** What people have told its coding agent. */
  readonly told?: readonly MessageView[];
  readonly outputs?: Published['outputs'];
  readonly variables?: Published['variables'];
  /** How its `checks` came out last. */
  readonly checks?: ChecksView;
  /** Every attempt so far, those before a push-back or a retry too. */
  readonly attempts: readonly AttemptView[];
  readonly children: readonly { name: string; id: string; params: string }[];
  readonly items?: readonly { key: string; steps: readonly StepView[] }[];
  readonly task?: TaskView;
}

interface AttemptView {
  readonly iteration: number;
  readonly repeatIndex: number;
  readonly startedAt: string;
  readonly endedAt?: string;
  readonly outcome?: AttemptResult['outcome'];
  readonly exitCode?: number;
  readonly error?: string;
  readonly check?: AttemptCheck;
  readonly stdout: string;
  readonly stderr: string;
  readonly usage?: UsageView;
  readonly denials?: readonly string[];
  readonly changes?: FileChanges;
}

/** A human task or an approval gate. */
interface TaskView {
  readonly kind: 'task' | 'approval';
  /** Its last round awaits a decision. */
  readonly isOpen: boolean;
  readonly expiresAt?: string;
  readonly form?: Form;
  /** The inputs that a gate collects, and those of them that are required. */
  readonly input?: readonly string[];
  readonly required?: readonly string[];
  readonly pushBack?: { readonly rewindTo: string; readonly form?: Form };
  readonly rounds: readonly RoundView[];
}

export interface RoundView extends Pick<Round, 'number' | 'iteration' | 'prompt' | 'artifacts'> {
  readonly openedAt: string;
  readonly evidence: Evidence;
  readonly checks?: readonly ChecksView[];
  /** The usage of the work that led up to this round. */
  readonly usage?: UsageView;
  readonly decision?: { kind: RoundDecision['kind']; actor: Actor; at: string; input: JsonObject; fromRound?: number };
  /** Why an approval of the round no longer holds, or could not be given. */
  readonly outdated?: string;
}

/** A run as plain JSON. It masks nothing, so it is for a state that was read from the store. */
export function viewRun(state: RunState, isInterrupted = false): RunView {
  const { name, id, params, labels, queue, places, item, after } = state.origin;
  const shown = (graph: Graph): StepView[] =>
    viewGraph(state, graph).map((step) => (isInterrupted ? interrupted(step) : step));
  return {
    name: shortName(name),
    repository: state.origin.checkout,
    id,
    title: titleOf(state.origin),
    item,
    after: after && runLabel(after),
    status: isInterrupted ? 'interrupted' : state.status,
    error: state.error,
    unmetPrecondition: unmetPrecondition(state),
    held: state.held,
    ...viewAgentWaits(agentWaits(state)),
    retryAt: timeIfAny(autoRetryTime(state)),
    autoRetryCount: state.autoRetryCount,
    trigger: state.trigger,
    scheduledAt: timeIfAny(state.origin.scheduledAt),
    params: formatParams(params),
    labels,
    queue,
    createdAt: time(state.createdAt),
    startedAt: timeIfAny(state.startedAt),
    endedAt: timeIfAny(state.endedAt),
    log: places.logFile,
    artifactsDir: places.artifactsDir,
    usage: viewUsage(state.ledger.total),
    budget: state.budget,
    steps: shown(state.steps),
    handlers: shown(state.handlers).filter(({ status }) => status !== 'not_started'),
    agent: state.agent && viewAgent(state, state.agent, isInterrupted),
    workspace: state.workspace && viewWorkspace(state.workspace),
    refusals: state.refusals.map(({ node, actor, reason, at }) => ({ step: node, actor, reason, at: time(at) })),
  };
}

/** Whether its attempts tell more than their times and results: what a model, a coding agent or a person did. */
export function hasWorkToReport({ usage, task, attempts }: StepView): boolean {
  return Boolean(usage ?? task) || attempts.some(({ changes, denials }) => changes ?? denials);
}

/** Leaves out the attempts of the steps that succeeded and have no work to report. In a long run, that is half of the view. */
export function briefView(view: RunView): RunView {
  const brief = (step: StepView): StepView =>
    step.status === 'succeeded' && !hasWorkToReport(step) ? { ...step, attempts: [] } : step;
  return { ...view, steps: view.steps.map(brief) };
}

function interrupted(step: StepView): StepView {
  if (step.status === 'interrupted' || !isActive(step.status)) return step;
  const items = step.items?.map(({ key, steps }) => ({ key, steps: steps.map(interrupted) }));
  return { ...step, status: 'interrupted', items };
}

function viewGraph(state: RunState, graph: Graph): StepView[] {
  return [...graph.nodes.values()].map((node) => viewStep(state, node));
}

function viewStep(state: RunState, node: StepNode): StepView {
  const { step, pass } = node;
  const logs = logsOf(state, node);
  return {
    name: step.name,
    id: step.id,
    status: node.status,
    depends: step.depends,
    commands: commandsOf(step.body),
    startedAt: timeIfAny(pass.startedAt),
    endedAt: timeIfAny(pass.endedAt),
    exitCode: pass.result?.exitCode,
    error: pass.error,
    ...viewAgentWaits(agentWaitsOf(state, node)),
    retries: pass.retries,
    repeatIndex: pass.repeatIndex,
    limitReached: pass.limitReached ?? false,
    iteration: node.iteration,
    stdout: logs?.stdout,
    stderr: logs?.stderr,
    activity: isCodingAgent(step) ? logs?.activity : undefined,
    usage: viewUsage(node.spend),
    told: messagesTo(state, node),
    outputs: pass.published?.outputs,
    variables: pass.published?.variables,
    checks: step.checks && viewChecks(node),
    attempts: node.attempts.map(
      ({ iteration, repeatIndex, startedAt, endedAt, result, check, logs: mark, spend, denials, changes }) => {
        const { stdout, stderr } = stepLogs(state.origin, node, mark);
        const { outcome, exitCode, error } = result ?? {};
        const times = { startedAt: time(startedAt), endedAt: timeIfAny(endedAt) };
        return {
          iteration,
          repeatIndex,
          ...times,
          outcome,
          exitCode,
          error,
          check,
          stdout,
          stderr,
          usage: viewUsage(spend),
          denials,
          changes,
        };
      },
    ),
    children: [...pass.children.values()].map(({ name, id, params }) => ({ name, id, params })),
    items: pass.loop?.items.map((graph, index) => ({
      key: pass.loop?.entries[index]?.key ?? String(index),
      steps: viewGraph(state, graph),
    })),
    task: viewTask(node, state),
  };
}

function viewTask(node: StepNode, state: RunState): TaskView | undefined {
  // An agent's step is no task until it has been stuck.
  if (node.step.checks && !node.step.approval && node.rounds.length === 0) return undefined;
  const asked = whatIsAsked(node.step);
  const rounds = node.rounds.map(
    ({ number, iteration, prompt, artifacts, evidence, openedAt, decision, outdated, operation, checks }) => ({
      number,
      iteration,
      openedAt: time(openedAt),
      prompt,
      artifacts,
      evidence,
      checks: checks && viewRoundChecks(state, { checks }),
      usage: roundWork(state, node, { operation }).usage,
      decision: decision && { ...decision, at: time(decision.at) },
      outdated: outdated?.reason,
    }),
  );
  return asked && { ...asked, isOpen: openRound(node) !== undefined, expiresAt: timeIfAny(expiryTime(node)), rounds };
}

function whatIsAsked(step: Step): Omit<TaskView, 'isOpen' | 'rounds'> | undefined {
  const { approval } = step;
  const task = taskOf(step);
  if (task) return { kind: 'task', form: task.form, pushBack: task.pushBack };
  if (!approval) return undefined;
  const { input, required, rewindTo } = approval;
  return { kind: 'approval', input, required, pushBack: { rewindTo } };
}

function commandsOf(body: StepBody): readonly string[] {
  if (body.kind === 'run') return body.texts;
  if (body.kind === 'exec') return [[body.command, ...body.args].join(' ')];
  if (body.kind === 'child') return [`dag.${body.mode} ${body.workflow}`];
  if (body.kind !== 'action') return [];
  return body.action === 'ssh.run' ? [body.inputs.command].flat().map((text) => `ssh.run ${text}`) : [body.action];
}

function time(at: number): string {
  return new Date(at).toISOString();
}

function timeIfAny(at: number | undefined): string | undefined {
  return at === undefined ? undefined : time(at);
}
