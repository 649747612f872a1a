import { runScheduler } from '../../scheduler/scheduler.ts';
import type { Invocation } from '../invocation.ts';
import { onStopSignal } from '../signals.ts';

export async function scheduler(call: Invocation): Promise<void> {
  const stopping = new AbortController();
  onStopSignal(() => stopping.abort());
  const engine = await call.openEngine({ log: call.logEntry });
  for (const notice of call.host.settings.notices) call.log('warn', notice);
  call.log('info', 'scheduler started');
  await runScheduler(engine, stopping.signal);
  call.log('info', 'scheduler stopped');
}
