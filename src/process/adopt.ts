import { join } from 'node:path';
import { unsealJson } from '../values/secrets.ts';
import { KILL } from './end-processes.ts';
import { isAlive, isFromThisBoot, type ProcessId } from './identity.ts';
import type { LaunchResult } from './launch.ts';
import type { LaunchRef, LaunchRun, RunLaunches, Stop } from './launcher.ts';
import { isLapsed, leaseLeft, leasePath } from './lease.ts';
import type { OperatingSystem } from './operating-system.ts';
import { failedLaunch } from './protocol.ts';
import { cleanUpRemote, endCommand } from './remote.ts';
import { drainedPath, SpoolReader, spoolPath } from './spool.ts';

const POLL_MS = 25;
/** Time for a keeper that accepted an order at the last moment to write it to its spool. */
const NOTING_MS = 1000;

/** What this engine's own launcher knows beyond the spools. */
interface OwnLauncher {
  readonly keepersDir: string;
  /** Whether the launch is pending with this engine's keeper. Undefined for any other keeper. */
  hasSent(keeper: ProcessId, key: string): boolean | undefined;
  /** An adopted launch has ended. */
  onEnd(keeper: ProcessId, key: string): void;
  onLeave(): void;
}

export function spoolStem(dataDir: string): string {
  return join(dataDir, 'spool');
}

/** What the keepers of a run's earlier engines did, as their spools tell it. */
export class Spools implements RunLaunches {
  private readonly readers = new Map<ProcessId, SpoolReader>();
  /** By then every order of an earlier engine has lapsed, even if that engine is only frozen. */
  private readonly earlierOrdersLapse?: number;

  constructor(
    private readonly system: OperatingSystem,
    private readonly run: LaunchRun,
    private readonly own: OwnLauncher,
  ) {
    if (run.leasedUntil !== undefined)
      this.earlierOrdersLapse = system.clock.steady() + leaseLeft(leasePath(run.dataDir), system) + NOTING_MS;
  }

  async find(key: string, keepers: readonly ProcessId[]): Promise<ProcessId | undefined> {
    for (const keeper of keepers) {
      while (!this.reader(keeper).entry(key) && this.mayYetLaunch(keeper, key)) await this.system.clock.sleep(POLL_MS);
      if (this.reader(keeper).entry(key)) return keeper;
    }
    // Spools are not synced to disk, so after a reboot a missing entry does not prove that nothing was launched.
    return keepers.find((keeper) => !isFromThisBoot(keeper, this.system.processes));
  }

  async unfinished(prefix: string, keepers: readonly ProcessId[]): Promise<Pick<LaunchRef, 'keeper' | 'key'>[]> {
    while (keepers.some((keeper) => this.mayYetLaunch(keeper, prefix))) await this.system.clock.sleep(POLL_MS);
    return keepers.flatMap((keeper) =>
      this.reader(keeper)
        .unfinished(prefix)
        .map((key) => ({ keeper, key })),
    );
  }

  async adopt({ keeper, key, mark, secrets }: LaunchRef, stop?: Stop): Promise<LaunchResult> {
    let wasStopped = false;
    for (;;) {
      const wasAlive = isAlive(keeper, this.system.processes);
      const entry = this.reader(keeper).entry(key);
      if (entry?.result) {
        const result = unsealJson(entry.result.value, entry.result.marks, new Map(secrets)) as unknown as LaunchResult;
        this.own.onEnd(keeper, key);
        return wasStopped ? { ...result, ending: 'stopped', exitCode: -1, error: 'stopped' } : result;
      }
      if (!wasAlive) {
        // With the keeper dead the exit status is lost. The command is killed, so that it cannot run beside a retry.
        await endCommand(entry ?? {}, mark, KILL, this.system);
        if (entry?.remote) await cleanUpRemote(entry.remote);
        this.own.onEnd(keeper, key);
        return failedLaunch('interrupted', 'interrupted: the machine or the process that watched the step went down');
      }
      const request = stop?.request();
      if (request) await endCommand(entry ?? {}, mark, request, this.system);
      wasStopped ||= request !== undefined;
      await this.system.clock.sleep(POLL_MS);
    }
  }

  leave(): void {
    this.own.onLeave();
  }

  forget(keepers: readonly ProcessId[]): void {
    for (const keeper of keepers) this.system.files.remove(this.pathOf(keeper));
  }

  /** A keeper may still be reading the orders of an engine that has died. */
  private mayYetLaunch(keeper: ProcessId, key: string): boolean {
    const { clock, files, processes } = this.system;
    return (
      this.own.hasSent(keeper, key) ??
      (!isLapsed(this.earlierOrdersLapse, clock) &&
        isAlive(keeper, processes) &&
        !files.exists(drainedPath(this.own.keepersDir, keeper)))
    );
  }

  private reader(keeper: ProcessId): SpoolReader {
    const reader = this.readers.get(keeper) ?? new SpoolReader(this.system.files, this.pathOf(keeper));
    this.readers.set(keeper, reader);
    return reader;
  }

  private pathOf(keeper: ProcessId): string {
    return spoolPath(spoolStem(this.run.dataDir), keeper);
  }
}
