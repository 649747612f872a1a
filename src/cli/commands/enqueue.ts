import { fleet } from '../../cluster/placement/fleet.ts';
import { missingMachine } from '../../cluster/placement/why-elsewhere.ts';
import { enqueueAfter } from '../../services/runs/enqueue-after.ts';
import { isSchedulerUp } from '../../services/runs/resume.ts';
import { whyQueued } from '../../services/runs/why-queued.ts';
import { runLabel } from '../../workflow/full-name.ts';
import type { Invocation } from '../invocation.ts';
import { print } from '../print/output.ts';
import { runOptions, suppliedParams } from '../run-request.ts';
import { loadTargetToRun } from '../workflow-argument.ts';

export async function enqueue(call: Invocation): Promise<void> {
  const loaded = loadTargetToRun(call);
  const request = { ...runOptions(call), loaded, params: await suppliedParams(call) };
  const engine = await call.openEngine();
  const row = await enqueueAfter(engine, { ...request, title: call.flags.text('title') }, call.flags.verbatim('after'));
  const { id, queue } = row;
  print(id);
  call.log('info', `Enqueued dag-run ${runLabel(row)}`);
  if (row.isBlocked) {
    for (const { reason, message } of (await whyQueued(engine, [row]))(row))
      call.log(reason === 'EarlierRunFailed' ? 'warn' : 'info', message);
  } else if (row.placement) {
    const missing = missingMachine(await fleet(engine), row);
    if (missing) call.log('warn', `the run stays queued: ${missing.message}`);
  } else if (!row.startsItself && !(await isSchedulerUp(engine))) {
    call.log('warn', `nothing serves the queue "${queue}": the run starts once \`reprise scheduler\` does`);
  }
}
