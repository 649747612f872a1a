import type { Step } from '../workflow/step.ts';
import type { RunOrigin } from './events.ts';

// The journal does not hold the paths of step logs, so these names are part of the stored format.

/** The values from which the log paths of one pass through a step are built. */
export interface LogMark {
  readonly attemptId: string;
  readonly attemptStartedAt: number;
  readonly at: number;
  /** The first operation of the pass. */
  readonly operation: number;
}

export interface StepLogs {
  readonly dir: string;
  readonly stdout: string;
  /** The same file as `stdout` when the logs are merged. */
  readonly stderr: string;
  /** What a coding agent said and did, a line for each. It exists only where an event stream was asked for. */
  readonly activity: string;
}

const MAX_NAME_LENGTH = 100;

export function stepLogs(origin: RunOrigin, node: { id: string; step: Step }, mark: LogMark): StepLogs {
  const dir = `${origin.places.logDir}/run_${directoryStamp(mark.attemptStartedAt)}_${mark.attemptId}`;
  const safe = node.id.replace(/[^\w-]/g, '_').slice(0, MAX_NAME_LENGTH);
  const unique = safe === node.id ? safe : `${safe}.${mark.operation}`;
  const stem = `${dir}/${unique}.${fileStamp(mark.at)}.${origin.id.slice(0, 8)}`;
  const activity = `${stem}.activity`;
  if (node.step.mergesLogs) return { dir, stdout: `${stem}.log`, stderr: `${stem}.log`, activity };
  return { dir, stdout: `${stem}.out`, stderr: `${stem}.err`, activity };
}

/** `20270105_090000Z` */
export function directoryStamp(at: number): string {
  return `${fileStamp(at).slice(0, 15).replace('.', '_')}Z`;
}

/** `20270105.090000.123`. By arithmetic, which is many times faster than `toISOString`, since each step needs several. */
export function fileStamp(at: number): string {
  const date = new Date(at);
  const day = date.getUTCFullYear() * 10_000 + (date.getUTCMonth() + 1) * 100 + date.getUTCDate();
  const time = date.getUTCHours() * 10_000 + date.getUTCMinutes() * 100 + date.getUTCSeconds();
  return `${day}.${String(time).padStart(6, '0')}.${String(date.getUTCMilliseconds()).padStart(3, '0')}`;
}
