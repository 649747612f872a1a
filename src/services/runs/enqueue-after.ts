import type { Engine } from '../../runtime/context/engine.ts';
import { runToFollow } from '../../runtime/create/after.ts';
import { enqueueRun, pinVariables } from '../../runtime/create/enqueue.ts';
import type { RunRequest } from '../../runtime/create/new-run.ts';
import type { RunRow } from '../../store/store.ts';

/** Queues a run. With `after`, a run's `name:id`, it starts by itself once that one has succeeded. */
export async function enqueueAfter(engine: Engine, request: RunRequest, after: string | undefined): Promise<RunRow> {
  const earlier = await runToFollow(engine, after);
  if (!earlier) return enqueueRun(engine, request);
  const row = await enqueueRun(engine, { ...request, after: earlier }, (run) => pinVariables(engine, run));
  if (!row.isBlocked) await engine.startNext?.();
  return row;
}
