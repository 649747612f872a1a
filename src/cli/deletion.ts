import { isFinished } from '../run/status.ts';
import type { Engine } from '../runtime/context/engine.ts';
import { hasWorkflowExtension } from '../runtime/definition/find-file.ts';
import { removeRun } from '../runtime/retention/remove.ts';
import { listRuns, resolveRunName } from '../services/runs/read-runs.ts';
import { shortName } from '../workflow/full-name.ts';
import { confirmed } from './confirm.ts';
import type { Invocation } from './invocation.ts';
import { print } from './print/output.ts';
import { nameOfRuns, ofTargetProject } from './workflow-argument.ts';

/** Something to delete, which can be described before it is done. */
export interface Deletion {
  readonly what: string;
  readonly details?: readonly string[];
  /** Returns the line that reports it. */
  perform(): Promise<string>;
}

/** Asks once for all of them, unless `isConfirmed`. With `--dry-run`, it only lists them. */
export async function carryOut(call: Invocation, deletions: readonly Deletion[], isConfirmed: boolean): Promise<void> {
  if (deletions.length === 0) return;
  if (call.flags.has('dry-run')) {
    const lines = deletions.flatMap(({ what, details = [] }) => [
      `Dry run: Would delete ${what}`,
      ...details.map((detail) => `  - ${detail}`),
    ]);
    return print(lines.join('\n'));
  }
  const warning = `This deletes ${deletions.map(({ what }) => what).join(', and ')}.`;
  if (!isConfirmed && !(await confirmed(warning))) return print('Cancelled.');
  for (const deletion of deletions) {
    const report = await deletion.perform();
    if (!call.isQuiet) print(report);
  }
}

/** The argument's runs that ended at least `ageMs` ago. If there are none, it says so. */
export async function finishedRuns(call: Invocation, engine: Engine, ageMs: number): Promise<Deletion[]> {
  const keptSince = Date.now() - ageMs;
  const name = hasWorkflowExtension(call.target)
    ? await nameOfRuns(call, engine)
    : await resolveRunName(engine, call.target);
  if (engine.cluster && !call.flags.has('dry-run'))
    await (await import('../cluster/files/sweep.ts')).sweepDeleted(engine);
  const rows = ofTargetProject(call, await listRuns(engine, { name })).filter(
    ({ status, endedAt, createdAt }) => isFinished(status) && (endedAt ?? createdAt) <= keptSince,
  );
  const whose = `for DAG "${shortName(name)}"`;
  if (rows.length === 0) {
    print(`No runs to delete ${whose}`);
    return [];
  }
  const perform = async (): Promise<string> => {
    let removed = 0;
    for (const row of rows) removed += Number(await removeRun(engine, row));
    return `Successfully removed ${removed} run(s) ${whose}`;
  };
  const what = `${rows.length} run(s) ${whose}, with their logs and artifacts`;
  return [{ what, details: rows.map(({ id }) => id), perform }];
}
