import { calledHandler } from './handlers.ts';
import type { Graph, StepNode } from './node.ts';
import { type Conclusion, DIRECTOR, isDirected, type RunState } from './state.ts';
import { isSuccess } from './status.ts';

/** What a run comes to when none of its steps can do anything more. It has an error exactly when `start` exits with 1. */
export function conclusionOf(state: RunState): Conclusion {
  const { halt, workflow } = state;
  const nodes = [...state.steps.nodes.values()];
  const gate = state.attempt?.preconditions;
  if (gate?.verdict === 'error') return { status: 'failed', error: `failed to evaluate preconditions: ${gate.error}` };
  if (gate?.verdict === 'unmet') return { status: 'aborted' };
  if (halt?.cause === 'stopped' && nodes.some(({ status }) => !isSuccess(status) && status !== 'skipped')) {
    return { status: 'aborted', error: 'the run was stopped' };
  }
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

/** Whether its preconditions or `init` have kept this attempt of the run from its steps, which stay as they were. */
export function isCutShort(state: RunState): boolean {
  const verdict = state.attempt?.preconditions?.verdict;
  return verdict === 'error' || verdict === 'unmet' || calledHandler(state, 'init')?.status === 'failed';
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
  // Steps that a retry of single steps left undone count too: the work is not all there.
  const isWhole = nodes.every(({ status }) => status === 'succeeded' || status === 'skipped');
  return { status: isWhole ? 'succeeded' : 'partially_succeeded' };
}

function directedConclusion(state: RunState, nodes: readonly StepNode[]): Conclusion {
  const director = state.steps.nodes.get(DIRECTOR);
  if (director?.status !== 'succeeded') {
    return { status: 'failed', error: director?.pass.error ?? 'the agent has not finished; retry the whole run' };
  }
  const isWhole = nodes.every(({ status }) => status !== 'failed' && status !== 'rejected');
  return { status: isWhole ? 'succeeded' : 'partially_succeeded' };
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
