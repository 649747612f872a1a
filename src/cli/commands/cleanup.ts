import { createInterface } from 'node:readline';
import { isFinished } from '../../run/status.ts';
import { hasWorkflowExtension } from '../../runtime/definition/find-file.ts';
import { removeRun } from '../../runtime/retention/remove.ts';
import { listRuns, resolveRunName } from '../../services/runs/read-runs.ts';
import { DAY } from '../../workflow/schedule/wall-clock.ts';
import type { Invocation } from '../invocation.ts';
import { print } from '../print/output.ts';
import { nameOfRuns, ofTargetProject } from '../workflow-argument.ts';

export async function cleanup(call: Invocation): Promise<void> {
  const { flags } = call;
  const keptSince = Date.now() - (flags.count('retention-days') ?? 0) * DAY;
  const engine = await call.openEngine();
  const name = hasWorkflowExtension(call.target)
    ? await nameOfRuns(call, engine)
    : await resolveRunName(engine, call.target);
  if (engine.cluster && !flags.has('dry-run'))
    await (await import('../../cluster/files/sweep.ts')).sweepDeleted(engine);
  const rows = ofTargetProject(call, await listRuns(engine, { name })).filter(
    ({ status, endedAt, createdAt }) => isFinished(status) && (endedAt ?? createdAt) <= keptSince,
  );
  const what = `${rows.length} run(s) for DAG "${name}"`;
  if (rows.length === 0) return print(`No runs to delete for DAG "${name}"`);
  if (flags.has('dry-run')) return print([`Would delete ${what}:`, ...rows.map(({ id }) => `  - ${id}`)].join('\n'));
  if (!flags.has('yes') && !(await confirmed(`This deletes ${what}, with their logs and artifacts.`))) {
    return print('Cancelled.');
  }
  let removed = 0;
  for (const row of rows) removed += Number(await removeRun(engine, row));
  if (!call.isQuiet) print(`Successfully removed ${removed} run(s) for DAG "${name}"`);
}

/** The end of input counts as "no". */
async function confirmed(warning: string): Promise<boolean> {
  process.stdout.write(`${warning}\nContinue? [y/N] `);
  for await (const line of createInterface({ input: process.stdin })) return /^y(es)?$/i.test(line.trim());
  return false;
}
