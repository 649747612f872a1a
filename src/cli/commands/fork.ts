import { forkRun } from '../../services/runs/fork.ts';
import { resolveRunName } from '../../services/runs/read-runs.ts';
import { Failure } from '../../values/failure.ts';
import type { Invocation } from '../invocation.ts';
import { printFork } from '../print/fork-lines.ts';

export async function fork(call: Invocation): Promise<void> {
  const { flags, target, actor } = call;
  // Here `--run-id` is the new run's, so the argument alone names the first.
  const [, name, id] = /^([^:]+):([^:]+)$/.exec(target) ?? [];
  if (!name || !id) throw new Failure(`fork takes a run as name:id, and "${target}" is not one`);
  const round = flags.count('round') ?? 0;
  const engine = await call.openEngine();
  const run = { name: await resolveRunName(engine, name, id), id };
  const request = { run, round, step: flags.text('step'), id: flags.text('run-id'), actor };
  printFork(call, await forkRun(engine, request), round);
}
