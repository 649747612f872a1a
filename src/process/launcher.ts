import type { StopRequest } from './end-processes.ts';
import type { LaunchResult } from './launch.ts';
import type { Order } from './protocol.ts';

/**
 * The one way in which the engine launches, stops and adopts a command. A sandbox wraps it, and a test replaces it.
 *
 * A launch outlives the engine that made it. It belongs to a keeper, and the run's journal names that keeper before the
 * launch is made, so that a later engine knows where to look.
 */
export interface Launcher {
  /** The keeper that the next launch would belong to. It changes if that keeper dies. */
  keeperId(): string;
  /** A new path for `Launch.files`: outside the home, and readable by the owner alone. */
  privatePath(name: string): string;
  /** Makes the launch at most once, and resolves when it has ended. A command that fails or is lost is a result. */
  launch(order: LaunchOrder, stop?: Stop): Promise<LaunchResult>;
  /** Called before a run is claimed, and before this engine writes its lease there. */
  openRun(run: LaunchRun): RunLaunches;
  /** Launches that are under way go on. `hasLeftRuns`: another engine may come to adopt them. */
  close(hasLeftRuns: boolean): Promise<void>;
}

export interface LaunchRun {
  /** The directory that holds the record of its launches. */
  readonly dataDir: string;
  /** On a shared store. No launch begins after this time on the steady clock, and none outlasts the run's lease file. */
  readonly leasedUntil?: number;
}

export interface LaunchOrder extends Omit<Order, 'spoolStem' | 'keepersDir' | 'leaseFile' | 'startBy'> {
  /** From `keeperId`. If that keeper has died since, the launch is interrupted. */
  readonly keeper: string;
  /** Without one, the launch is not recorded and cannot be adopted. */
  readonly run?: LaunchRun;
}

/** Changes a launch on its way to the keeper, to run it inside something. An adopted launch does not come to it. */
export type LaunchWrapper = (
  order: LaunchOrder,
  send: (order: LaunchOrder) => Promise<LaunchResult>,
) => Promise<LaunchResult>;

/** Enough to find a launch, and to read its result. */
export type LaunchRef = Pick<LaunchOrder, 'keeper' | 'key' | 'mark' | 'secrets'>;

/** How to stop a launch. */
export interface Stop {
  /** Aborts when `request` may have started to return a stop request. */
  readonly signal: AbortSignal;
  /** Undefined while the launch should go on. */
  request(): StopRequest | undefined;
}

/** The launches that earlier engines made for a run. */
export interface RunLaunches {
  /** The keeper that made the launch or may have made it. Nothing means that it was not made, and never will be. */
  find(key: string, keepers: readonly string[]): Promise<string | undefined>;
  /** The launches with this key prefix that have no result. Waits until these keepers can make no more. */
  unfinished(prefix: string, keepers: readonly string[]): Promise<Pick<LaunchRef, 'keeper' | 'key'>[]>;
  /** Resolves when the launch has ended. If its result is lost, its processes are ended and it counts as interrupted. */
  adopt(launch: LaunchRef, stop?: Stop): Promise<LaunchResult>;
  /** This engine has let go of a run that is not at rest. The record stays, for whoever takes it. */
  leave(): void;
  /** The run is at rest, so its journal has every result and the record can go. */
  forget(keepers: readonly string[]): void;
}
