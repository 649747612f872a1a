import type { RunRow } from '../../services/runs/read-runs.ts';
import { repositoryOfRun } from '../../services/runs/read-runs.ts';
import { runLabel, shortName } from '../../workflow/full-name.ts';

/** Names the runs of a list. A name is short unless the list has the same `name:id` from another repository. */
export function namesInList(runs: readonly RunRow[]): (run: RunRow) => string {
  const names = new Map<string, Set<string>>();
  for (const run of runs) names.set(runLabel(run), (names.get(runLabel(run)) ?? new Set<string>()).add(run.name));
  return (run) => (names.get(runLabel(run))?.size === 1 ? shortName(run.name) : run.name);
}

/** Adds a column to a table with a header and a row for each run, if any run has a repository. */
export function withRepositories(table: readonly string[][], runs: readonly RunRow[]): readonly string[][] {
  if (!runs.some(repositoryOfRun)) return table;
  const cells = ['REPOSITORY', ...runs.map((run) => repositoryOfRun(run) ?? '')];
  return table.map((row, index) => [...row, cells[index] ?? '']);
}
