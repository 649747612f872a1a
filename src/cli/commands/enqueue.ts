import { fleet } from '../../cluster/placement/fleet.ts';
import { missingMachine } from '../../cluster/placement/why-elsewhere.ts';
import { enqueueRun } from '../../runtime/create/enqueue.ts';
import { isSchedulerUp } from '../../services/runs/resume.ts';
import type { Invocation } from '../invocation.ts';
import { print } from '../print/output.ts';
import { runOptions, suppliedParams } from '../run-request.ts';
import { loadTargetToRun } from '../workflow-argument.ts';

export async function enqueue(call: Invocation): Promise<void> {
  const loaded = loadTargetToRun(call);
  const request = { ...runOptions(call), loaded, params: await suppliedParams(call) };
  const engine = await call.openEngine();
  const row = await enqueueRun(engine, request);
  const { name, id, queue } = row;
  print(id);
  call.log('info', `Enqueued dag-run ${name}:${id}`);
  if (row.placement) {
    const missing = missingMachine(await fleet(engine), row);
    if (missing) call.log('warn', `the run stays queued: ${missing.message}`);
  } else if (!(await isSchedulerUp(engine))) {
    call.log('warn', `nothing serves the queue "${queue}": the run starts once \`reprise scheduler\` does`);
  }
}
