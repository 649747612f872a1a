import type { Dispatch } from '../../store/dispatches.ts';

/** The job queue between machines. It delivers each job at least once, and again when its holder has gone silent. */
export interface Broker {
  /** A job that is there already is not added again. */
  add(dispatches: readonly Dispatch[]): Promise<void>;
  /** The route's next job, if one is available now. */
  next(route: string): Promise<HeldJob | undefined>;
  /** Stops looking for dead workers' jobs on the other routes. */
  keepOnly(routes: readonly string[]): Promise<void>;
  close(): Promise<void>;
}

/** A job that this process holds until it calls `finish` or `putBack`. Neither rejects. */
export interface HeldJob {
  readonly key: string;
  readonly job: string;
  finish(): Promise<void>;
  putBack(delayMs: number): Promise<void>;
}
