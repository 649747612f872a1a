import { setTimeout as sleep } from 'node:timers/promises';
import type { Engine } from '../runtime/context/engine.ts';
import { isDatabaseDown } from '../services/engine/open-engine.ts';
import type { WorkerSettings } from '../settings/worker-settings.ts';
import { messageOf } from '../values/failure.ts';
import type { Invocation } from './invocation.ts';

const RETRY_MS = 2000;
const TRIES_PER_NOTICE = 30;

/**
 * Opens the engine, retrying until the database is up. A service may start first, and its manager soon stops restarting
 * it.
 */
export async function openWhenUp(call: Invocation, signal: AbortSignal, worker?: WorkerSettings): Promise<Engine> {
  for (let tries = 0; ; tries++) {
    try {
      return await call.openEngine({ log: call.logEntry }, worker);
    } catch (error) {
      if (!(await isDatabaseDown(call.host.settings, error))) throw error;
      if (tries % TRIES_PER_NOTICE === 0) call.log('warn', `waiting for the database: ${messageOf(error)}`);
      if (!(await sleep(RETRY_MS, true, { signal }).catch(() => false))) throw error;
    }
  }
}
