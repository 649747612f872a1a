import { serveHealth } from '../../scheduler/health.ts';
import { runScheduler } from '../../scheduler/scheduler.ts';
import type { Invocation } from '../invocation.ts';
import { openWhenUp } from '../open-when-up.ts';
import { onStopSignal } from '../signals.ts';

export async function scheduler(call: Invocation): Promise<void> {
  const stopping = new AbortController();
  onStopSignal(() => stopping.abort());
  const engine = await openWhenUp(call, stopping.signal);
  for (const notice of call.host.settings.notices) call.log('warn', notice);
  await serveHealth(engine, stopping.signal);
  call.log('info', 'scheduler started');
  await runScheduler(engine, stopping.signal).finally(() => stopping.abort());
  call.log('info', 'scheduler stopped');
}
