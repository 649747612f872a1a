import { segments } from './client.ts';

/** A run's page and its API routes have the same path. */
export function runPath(run: { readonly name: string; readonly dagRunId: string }): string {
  return segments`/dag-runs/${run.name}/${run.dagRunId}`;
}

export function reviewPath(run: { readonly name: string; readonly dagRunId: string }): string {
  return `${runPath(run)}/actions`;
}

export function childRunPath(rootPath: string, childId: string): string {
  return rootPath + segments`/sub-dag-runs/${childId}`;
}

export function workflowPath(fileName: string): string {
  return segments`/dags/${fileName}`;
}
