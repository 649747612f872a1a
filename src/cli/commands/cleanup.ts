import { createInterface } from 'node:readline';
import { removeRun } from '../../engine/requests/remove.ts';
import { isFinished } from '../../run/status.ts';
import { DAY } from '../../workflow/schedule/wall-clock.ts';
import type { Invocation } from '../invocation.ts';
import { print } from '../print/output.ts';
import { targetName } from '../workflow-argument.ts';

export async function cleanup(call: Invocation): Promise<void> {
  const { flags } = call;
  const name = targetName(call);
  const keptSince = Date.now() - (flags.count('retention-days') ?? 0) * DAY;
  const engine = await call.openEngine();
  if (engine.site && !flags.has('dry-run')) await (await import('../../engine/mirror/sweep.ts')).sweepDeleted(engine);
  const rows = (await engine.store.listRuns({ name })).filter(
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

/** No answer is no. */
async function confirmed(warning: string): Promise<boolean> {
  process.stdout.write(`${warning}\nContinue? [y/N] `);
  for await (const line of createInterface({ input: process.stdin })) return /^y(es)?$/i.test(line.trim());
  return false;
}
