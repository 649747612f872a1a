import { fleet } from '../../engine/placement/fleet.ts';
import { missingMachine } from '../../engine/placement/why-elsewhere.ts';
import { enqueueRun } from '../../engine/requests/enqueue.ts';
import { isSchedulerUp } from '../../engine/requests/resume.ts';
import type { Invocation } from '../invocation.ts';
import { print } from '../print/output.ts';
import { runOptions, suppliedParams } from '../run-request.ts';
import { loadTarget } from '../workflow-argument.ts';

export async function enqueue(call: Invocation): Promise<void> {
  const located = loadTarget(call, call.flags.text('name'));
  const request = { ...runOptions(call), located, params: await suppliedParams(call) };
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
