import type { Node } from '../../../src/api/schemas/nodes.ts';
import type { RunDetails, RunSummary } from '../../../src/api/schemas/runs.ts';
import { withQuery } from '../api/client.ts';
import { DIRECTOR } from '../format/names.ts';

export function isActive({ statusLabel }: RunSummary): boolean {
  return statusLabel === 'queued' || statusLabel === 'running' || statusLabel === 'waiting';
}

/** Of a run, a step or an attempt. */
export function isFailure(status: string | undefined): boolean {
  return status === 'failed' || status === 'timed-out' || status === 'rejected';
}

export function handlersOf(run: RunDetails): Node[] {
  return [run.onInit, run.onWait, run.onSuccess, run.onFailure, run.onAbort, run.onExit].filter((node) => !!node);
}

export function allNodes(run: RunDetails): Node[] {
  return [...run.nodes, ...run.loopNodes, ...handlersOf(run), ...run.earlierHandlers];
}

/** A chat step counts from its first attempt, so that one which failed before it said anything has its place too. */
export function isChatting({ hasMessages, step, attempts }: Node): boolean {
  return hasMessages === true || (step.action === 'chat.completion' && attempts.length > 0);
}

export function stepLink(path: string, step: string, attempt?: number): string {
  return withQuery(`${path}/steps`, { step, attempt });
}

export function chatLink(path: string, step: string, attempt?: number): string {
  return withQuery(`${path}/chat`, { step, attempt });
}

/** The step that somebody who opens the run most likely came for. */
export function stepOfInterest(run: RunDetails): Node | undefined {
  const nodes = [...run.nodes, ...handlersOf(run)];
  const pressing = ['running', 'retrying', 'failed', 'waiting'].map((status) =>
    nodes.findLast((node) => node.statusLabel === status && node.nodeId !== DIRECTOR),
  );
  return pressing.find(Boolean) ?? run.nodes.findLast((node) => node.attempts.length > 0) ?? nodes[0];
}
