import { exportTraces } from '../../services/tracing/export-traces.ts';
import type { Invocation } from '../invocation.ts';

export async function exportTracesOfEngine(call: Invocation): Promise<void> {
  await exportTraces(await call.openEngine(), process.stdin);
}
