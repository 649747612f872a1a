import type { Fact } from './events.ts';
import { pauseMs } from './pacing.ts';
import type { RunState } from './state.ts';

/** Whether the root `retry_policy` would give the run another attempt if this one failed. */
export function hasAutoRetriesLeft({ workflow, origin, halt, autoRetryCount, retryLapsed }: RunState): boolean {
  if (origin.parent || halt?.cause === 'stopped' || halt?.cause === 'over-budget' || retryLapsed) return false;
  return autoRetryCount < (workflow.retry?.limit ?? 0);
}

/** The run has failed, but not for good. */
export function willRetryAutomatically(state: RunState): boolean {
  return state.status === 'failed' && hasAutoRetriesLeft(state);
}

export function autoRetryTime(state: RunState): number | undefined {
  const { retry } = state.workflow;
  if (!retry || state.endedAt === undefined || !willRetryAutomatically(state)) return undefined;
  return state.endedAt + pauseMs(retry, retry.backoff, state.autoRetryCount);
}

/** A retry that is overdue by more than `windowMs` is given up: a scheduler's start must not revive old failures. */
export function dueAutoRetry(state: RunState, now: number, windowMs: number): Fact[] {
  const at = autoRetryTime(state);
  if (at === undefined || now < at) return [];
  if (now - at > windowMs) return [{ type: 'run.retry-lapsed' }];
  return [{ type: 'run.retried', automatic: true }, { type: 'run.queued' }];
}
