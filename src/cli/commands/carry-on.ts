import { carryOn } from '../../services/runs/resume.ts';
import { interruptRun } from '../../services/runs/start.ts';
import { joinWaker } from '../../services/runs/waker.ts';
import type { Invocation } from '../invocation.ts';
import { onStopSignal } from '../signals.ts';

export async function carryOnRun(call: Invocation): Promise<void> {
  const engine = await call.openEngine();
  const key = call.target;
  onStopSignal((signal) => (engine.drivers.has(key) ? interruptRun(engine, key, signal) : process.exit(1)));
  await carryOn(engine, key, joinWaker);
}
