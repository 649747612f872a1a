import { isInterrupted, listRuns, resolveRunName } from '../../services/runs/read-runs.ts';
import { timeText } from '../../values/time.ts';
import { shortName } from '../../workflow/full-name.ts';
import type { Invocation } from '../invocation.ts';
import { columns } from '../print/columns.ts';
import { print } from '../print/output.ts';
import { namesInList, withRepositories } from '../print/repositories.ts';

const HEADER = ['DAG', 'RUN_ID', 'ATTEMPT', 'STARTED', 'GROUP', 'FRESH'];

export async function ps(call: Invocation): Promise<void> {
  const engine = await call.openEngine();
  const workflow = call.flags.text('dag');
  const running = await listRuns(engine, {
    name: workflow && (await resolveRunName(engine, workflow)),
    idContains: call.flags.text('run-id'),
    statuses: ['running'],
  });
  const rows = running.filter((row) => !isInterrupted(row) && !row.isParked);
  if (rows.length === 0) return call.isQuiet ? undefined : print('No running processes');
  const nameOf = namesInList(rows);
  const cells = rows.map((row) => [
    nameOf(row),
    row.id,
    String(row.epoch),
    timeText(row.startedAt),
    shortName(row.queue),
    'yes',
  ]);
  print(columns(withRepositories([HEADER, ...cells], rows)));
}
