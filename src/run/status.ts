/** In the order of their numeric codes. */
export const runStatuses = [
  'not_started',
  'running',
  'failed',
  'aborted',
  'succeeded',
  'queued',
  'partially_succeeded',
  'waiting',
  'rejected',
] as const;

export const stepStatuses = [
  'not_started',
  'running',
  'failed',
  'aborted',
  'succeeded',
  'skipped',
  'partially_succeeded',
  'waiting',
  'rejected',
  'retrying',
] as const;

export type RunStatus = (typeof runStatuses)[number];
export type StepStatus = (typeof stepStatuses)[number];

/** What a run comes to when no process works on it any more. `queued`: it waits for a usage limit. */
export type RestingStatus = Exclude<RunStatus, 'not_started' | 'running'>;
export type SettledStatus = Exclude<StepStatus, 'not_started' | 'running' | 'retrying' | 'waiting'>;

export function isFinished(status: RunStatus): boolean {
  return status !== 'not_started' && status !== 'running' && status !== 'queued' && status !== 'waiting';
}

export function isActive(status: StepStatus): boolean {
  return status === 'running' || status === 'retrying';
}

export function isSettled(status: StepStatus): status is SettledStatus {
  return status !== 'not_started' && status !== 'waiting' && !isActive(status);
}

export function isSuccess(status: StepStatus | RunStatus): boolean {
  return status === 'succeeded' || status === 'partially_succeeded';
}
