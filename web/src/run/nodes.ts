import type { Node } from '../../../src/http/schemas/nodes.ts';
import type { RunDetails, RunSummary } from '../../../src/http/schemas/runs.ts';
import { withQuery } from '../api/client.ts';

/** The step in which an agent DAG's model decides. */
export const DIRECTOR = '__agent__';

export function isActive({ statusLabel }: RunSummary): boolean {
  return statusLabel === 'queued' || statusLabel === 'running' || statusLabel === 'waiting';
}

export function handlersOf(run: RunDetails): Node[] {
  return [run.onInit, run.onWait, run.onSuccess, run.onFailure, run.onAbort, run.onExit].filter((node) => !!node);
}

export function allNodes(run: RunDetails): Node[] {
  return [...run.nodes, ...run.loopNodes, ...handlersOf(run)];
}

export function stepLink(path: string, step: string, attempt?: number): string {
  return withQuery(`${path}/steps`, { step, attempt });
}

/** The step that somebody who opens the run most likely came for. */
export function stepOfInterest(run: RunDetails): Node | undefined {
  const nodes = [...run.nodes, ...handlersOf(run)];
  const pressing = ['running', 'retrying', 'failed', 'waiting'].map((status) =>
    nodes.findLast((node) => node.statusLabel === status && node.nodeId !== DIRECTOR),
  );
  return pressing.find(Boolean) ?? run.nodes.findLast((node) => node.attempts.length > 0) ?? nodes[0];
}
