import { isFinished } from '../run/status.ts';
import type { Engine } from '../runtime/context/engine.ts';
import { hasWorkflowExtension } from '../runtime/definition/find-file.ts';
import { refuseOtherRepository } from '../runtime/definition/lookup.ts';
import { removeRun, workspaceDirectories } from '../runtime/retention/remove.ts';
import { listRuns, type RunRow, repositoryOfRun, resolveRunName } from '../services/runs/read-runs.ts';
import type { FileDeletion } from '../services/workflows/delete-file.ts';
import { runLabel, shortName } from '../workflow/full-name.ts';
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

/** The runs of `file`, or else of the argument, that ended at least `ageMs` ago. If there are none, it says so. */
export async function finishedRuns(
  call: Invocation,
  engine: Engine,
  ageMs: number,
  file?: FileDeletion,
): Promise<Deletion[]> {
  const keptSince = Date.now() - ageMs;
  const name = file?.name ?? (await nameToDelete(call, engine));
  if (engine.cluster && !call.flags.has('dry-run'))
    await (await import('../cluster/files/sweep.ts')).sweepDeleted(engine);
  const ended = ofTargetProject(call, await listRuns(engine, { name }), file?.path).filter(
    ({ status, endedAt, createdAt }) => isFinished(status) && (endedAt ?? createdAt) <= keptSince,
  );
  const pendingSince = Date.now() - call.host.settings.scheduler.retryWindowMs;
  const awaitsRetry = ({ dueAt }: RunRow): boolean => dueAt !== undefined && dueAt >= pendingSince;
  for (const row of ended.filter(awaitsRetry))
    call.log('info', `${runLabel(row)} is left alone, since it awaits an automatic retry; stop it first`);
  const rows = ended.filter((row) => !awaitsRetry(row));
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
  const repository = rows[0] && repositoryOfRun(rows[0]);
  const what = `${rows.length} run(s) ${whose}${repository ? ` of ${repository}` : ''}, with their logs and artifacts`;
  const dirs = await workspaceDirectories(engine, rows);
  const edits = dirs.length > 0 ? `, and any edits in ${dirs.join(', ')}` : '';
  return [{ what: what + edits, details: rows.map(({ id }) => id), perform }];
}

async function nameToDelete(call: Invocation, engine: Engine): Promise<string> {
  if (hasWorkflowExtension(call.target)) return nameOfRuns(call, engine);
  const name = await resolveRunName(engine, call.target);
  refuseOtherRepository(call.host, call.target, name);
  return name;
}
