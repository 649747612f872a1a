import type { Engine } from '../../runtime/context/engine.ts';
import { firstInQueue } from '../../services/queues/read-queues.ts';
import { findRun, type RunRow, resolveRunName, runById } from '../../services/runs/read-runs.ts';
import { dequeueRun } from '../../services/runs/stop.ts';
import { Failure } from '../../values/failure.ts';
import { runLabel } from '../../workflow/full-name.ts';
import type { Invocation } from '../invocation.ts';

export async function dequeue(call: Invocation): Promise<void> {
  const engine = await call.openEngine({ log: call.logEntry });
  const row = await chosenRun(call, engine);
  const { rested } = await dequeueRun(engine, row, call.actor);
  await rested;
  call.log('info', `Dequeued dag-run ${runLabel(row)}`);
}

async function chosenRun({ flags, target: queue }: Invocation, engine: Engine): Promise<RunRow> {
  const [, typed, id] = /^([^:]+):([^:]+)$/.exec(flags.text('dag-run') ?? queue) ?? [];
  const name = typed && (await resolveRunName(engine, typed, id));
  if (flags.has('dag-run')) {
    if (!name) throw new Failure(`invalid --dag-run "${flags.verbatim('dag-run')}": expected <dag name>:<run id>`);
    return findRun(engine, { name, id });
  }
  const named = name && id && (await runById(engine, name, id));
  if (named) return named;
  if (!queue) throw new Failure('dequeue requires the argument <queue>, or --dag-run');
  return firstInQueue(engine, queue);
}
