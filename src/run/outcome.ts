import type { Shortfall } from './events.ts';
import { calledHandler } from './handlers.ts';
import { type Graph, isApproved, type StepNode } from './node.ts';
import { joinShortfalls, shortfallOf, shortfallOfGraph, stepsFallingShort } from './shortfall.ts';
import { type Conclusion, DIRECTOR, isDirected, type RunState } from './state.ts';
import { isFinished, isSuccess, type RunStatus } from './status.ts';

/** The run's result once no step can do anything more. It has an error exactly when `start` exits with 1. */
export function conclusionOf(state: RunState): Conclusion {
  const { halt, workflow } = state;
  const nodes = [...state.steps.nodes.values()];
  const gate = state.attempt?.preconditions;
  if (gate?.verdict === 'error') return { status: 'failed', error: `failed to evaluate preconditions: ${gate.error}` };
  if (gate?.verdict === 'unmet') return { status: 'aborted' };
  if (halt?.cause === 'stopped' && nodes.some(({ status }) => !isSuccess(status) && status !== 'skipped')) {
    return { status: 'aborted', error: 'the run was stopped' };
  }
  if (state.attempt?.workspaceError && !halt) return { status: 'failed', error: state.attempt.workspaceError };
  if (halt?.refused) return { status: 'failed', error: halt.refused.error };
  const init = calledHandler(state, 'init');
  if (init?.status === 'failed') return { status: 'aborted', error: failureOf(init) };
  if (halt?.cause === 'rejected') {
    const rejected = [...state.nodes.values()].find(({ status }) => status === 'rejected');
    return { status: 'rejected', error: `step "${rejected?.id}" was rejected${suffix(rejected?.pass.error)}` };
  }
  if (halt?.cause === 'timed-out')
    return { status: 'failed', error: `the run timed out after ${workflow.timeoutSec}s` };
  if (state.waiting.size > 0) return { status: 'waiting' };
  return isDirected(state) ? directedConclusion(state, nodes) : conclusionOfGraph(state.steps);
}

/** A child's result. A halted child whose machine is down is not waited for, so its result is predicted, never as a success. */
export function endingOfChild(state: RunState): { readonly status: RunStatus; readonly error?: string } {
  if (!state.halt || isFinished(state.status)) return state;
  const conclusion = conclusionOf(state);
  return isSuccess(conclusion.status) ? { status: 'aborted', error: 'the run was stopped' } : conclusion;
}

/** Whether the run's workspace, preconditions or `init` handler ended this attempt before any step could start. */
export function isCutShort(state: RunState): boolean {
  if (state.attempt?.workspaceError) return true;
  const verdict = state.attempt?.preconditions?.verdict;
  return verdict === 'error' || verdict === 'unmet' || calledHandler(state, 'init')?.status === 'failed';
}

/** Why the run's own preconditions aborted it. That is no error, so the run's `error` does not say. */
export function unmetPrecondition({ status, attempt }: RunState): string | undefined {
  return status === 'aborted' && attempt?.preconditions?.verdict === 'unmet' ? attempt.preconditions.error : undefined;
}

function conclusionOfGraph(graph: Graph): Conclusion {
  const nodes = [...graph.nodes.values()];
  const failed = nodes.filter(({ status }) => status === 'failed');
  const fatal = failed.filter(({ pass }) => !pass.tolerated);
  if (fatal.length > 0) return { status: 'failed', error: failuresOf(fatal) };
  if (failed.length > 0) {
    const status = nodes.some((node) => isSuccess(node.status)) ? 'partially_succeeded' : 'failed';
    return { status, error: failuresOf(failed) };
  }
  const shortfall = shortfallOfGraph(graph);
  if (shortfall) return { status: 'partially_succeeded', error: shortfall.reason };
  return { status: nodes.every(isWhole) ? 'succeeded' : 'partially_succeeded' };
}

/** Whether the step succeeded or was skipped, ignoring a shortfall that a person can accept. */
function isWhole(node: StepNode): boolean {
  return node.status === 'succeeded' || node.status === 'skipped' || shortfallOf(node)?.isAcceptable === true;
}

/** Why the run only partly succeeded. Its error, if it has one, names only the worst. */
export function whyPartial(state: RunState): string | undefined {
  if (state.status !== 'partially_succeeded') return undefined;
  const short = new Set(stepsFallingShort(state.steps));
  const flawed = [...state.steps.nodes.values()].filter((node) => short.has(node) || !isWhole(node));
  flawed.push(...[...state.handlers.nodes.values()].filter(({ status }) => status === 'failed'));
  return joinShortfalls(flawed.map((node) => ({ reason: flawOf(node).replace(/\n.*/s, '') })))?.reason;
}

function flawOf(node: StepNode): string {
  const { id, status, pass } = node;
  if (status === 'failed') return failureOf(node);
  if (status === 'rejected') return `step "${id}" was rejected`;
  if (!isSuccess(status)) return `step "${id}" ${pass.startedAt === undefined ? 'has not run' : 'did not finish'}`;
  return `step "${id}": ${shortfallOf(node)?.reason ?? 'a child run only partly succeeded'}`;
}

/** What a finished child run passes on to the step that called it. An agent DAG has been judged by its goals. */
export function shortfallOfRun(state: RunState): Shortfall | undefined {
  const shortfall = isDirected(state) ? undefined : shortfallOfGraph(state.steps);
  return shortfall && ([...state.steps.nodes.values()].every(isWhole) ? shortfall : { reason: shortfall.reason });
}

function directedConclusion(state: RunState, nodes: readonly StepNode[]): Conclusion {
  const director = state.steps.nodes.get(DIRECTOR);
  if (director?.status !== 'succeeded') {
    return { status: 'failed', error: director?.pass.error ?? 'the agent has not finished; retry the whole run' };
  }
  // An agent DAG has no edges, so a task counts as after every step that had ended when the model chose it.
  const isAccepted = (node: StepNode): boolean =>
    shortfallOf(node)?.isAcceptable === true &&
    nodes.some((task) => isApproved(task) && (task.chosen?.at ?? 0) > (node.pass.settledAt ?? 0));
  const stepsShort = new Set(stepsFallingShort(state.steps));
  const hasFlaw = (node: StepNode): boolean =>
    node.status === 'failed' || node.status === 'rejected' || (stepsShort.has(node) && !isAccepted(node));
  return { status: nodes.some(hasFlaw) ? 'partially_succeeded' : 'succeeded' };
}

/** A failed handler fails a run that had succeeded, and is an error of any other. The wait handler's is only logged. */
export function withHandlerFailure(state: RunState, conclusion: Conclusion): Conclusion {
  const wait = calledHandler(state, 'wait');
  const failed = [...state.handlers.nodes.values()].find((node) => node.status === 'failed' && node !== wait);
  if (!failed) return conclusion;
  const status = conclusion.status === 'succeeded' ? 'failed' : conclusion.status;
  return { status, error: conclusion.error ?? failureOf(failed) };
}

const NAMED_FAILURES = 5;

function failuresOf(nodes: readonly StepNode[]): string {
  const more = nodes.length > NAMED_FAILURES ? [`and ${nodes.length - NAMED_FAILURES} more steps`] : [];
  return [...nodes.slice(0, NAMED_FAILURES).map(failureOf), ...more].join('; ');
}

function failureOf(node: StepNode): string {
  return `step "${node.step.name}" failed${suffix(node.pass.error)}`;
}

function suffix(error?: string): string {
  return error ? `: ${error}` : '';
}
