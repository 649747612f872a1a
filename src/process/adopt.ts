import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Variables } from '../values/scope.ts';
import { unsealJson } from '../values/secrets.ts';
import { endProcesses, KILL, type StopRequest } from './end-processes.ts';
import { isAlive, isFromThisBoot, type ProcessId } from './identity.ts';
import type { LaunchResult } from './launch.ts';
import { isLapsed, leaseLeft } from './lease.ts';
import { failedLaunch } from './protocol.ts';
import { drainedPath, SpoolReader, spoolPath } from './spool.ts';
import { machineClock } from './timer.ts';

const POLL_MS = 25;
/** For a keeper that took an order just in time to note it. */
const NOTING_MS = 1000;

export interface Sought {
  readonly key: string;
  readonly mark: string;
  readonly secrets: Variables;
  /** How to stop it, once that has been asked for. */
  stopRequest(): StopRequest | undefined;
}

/** What the keepers of a run's earlier engines did, as their spools tell it. */
export class Spools {
  private readonly readers = new Map<ProcessId, SpoolReader>();
  /** By then every order of an earlier engine has lapsed, even if that engine is only frozen. */
  private readonly earlierOrdersLapse?: number;

  constructor(
    readonly stem: string,
    readonly keepersDir: string,
    /** An engine that takes a run back, having dropped it, knows what it has sent to its own keeper. */
    private readonly hasSent: (keeper: ProcessId, key: string) => boolean | undefined,
    /** Engines hold leases, and this one has not yet written its own to `leaseFile`. */
    isLeased: boolean,
  ) {
    if (isLeased) this.earlierOrdersLapse = machineClock() + leaseLeft(this.leaseFile) + NOTING_MS;
  }

  get leaseFile(): string {
    return `${this.stem}-lease`;
  }

  /** The keeper that made the launch or may have made it. Nothing means that it certainly was not made. */
  async launcherOf(key: string, keepers: readonly ProcessId[]): Promise<ProcessId | undefined> {
    for (const keeper of keepers) {
      while (!this.reader(keeper).entry(key) && this.mayYetLaunch(keeper, key)) await sleep(POLL_MS);
      if (this.reader(keeper).entry(key)) return keeper;
    }
    // Spools are not synced, so after a restart of the machine their silence proves nothing.
    return keepers.find((keeper) => !isFromThisBoot(keeper));
  }

  /** The launches whose keys begin so and that have no result, once these keepers can make no more. */
  async unfinished(prefix: string, keepers: readonly ProcessId[]): Promise<[keeper: ProcessId, key: string][]> {
    while (keepers.some((keeper) => this.mayYetLaunch(keeper, prefix))) await sleep(POLL_MS);
    return keepers.flatMap((keeper) =>
      this.reader(keeper)
        .unfinished(prefix)
        .map((key): [ProcessId, string] => [keeper, key]),
    );
  }

  /** Waits for the end of a launch that another keeper made. */
  async adopt(keeper: ProcessId, sought: Sought): Promise<LaunchResult> {
    let wasStopped = false;
    for (;;) {
      const wasAlive = isAlive(keeper);
      const entry = this.reader(keeper).entry(sought.key);
      if (entry?.result) {
        const result = unsealJson(entry.result.value, entry.result.marks, sought.secrets) as unknown as LaunchResult;
        return wasStopped ? { ...result, ending: 'stopped', exitCode: -1, error: 'stopped' } : result;
      }
      if (!wasAlive) {
        // With no keeper, nobody can learn how it ends, and it must not run on beside a retry.
        await endProcesses(entry?.process, sought.mark, KILL);
        return failedLaunch('interrupted', 'interrupted: the machine or the process that watched the step went down');
      }
      const stop = sought.stopRequest();
      if (stop) await endProcesses(entry?.process, sought.mark, stop);
      wasStopped ||= stop !== undefined;
      await sleep(POLL_MS);
    }
  }

  /** A keeper may still be reading the orders of an engine that has died. */
  private mayYetLaunch(keeper: ProcessId, key: string): boolean {
    return (
      this.hasSent(keeper, key) ??
      (!isLapsed(this.earlierOrdersLapse) && isAlive(keeper) && !existsSync(drainedPath(this.keepersDir, keeper)))
    );
  }

  private reader(keeper: ProcessId): SpoolReader {
    const reader = this.readers.get(keeper) ?? new SpoolReader(spoolPath(this.stem, keeper));
    this.readers.set(keeper, reader);
    return reader;
  }
}
