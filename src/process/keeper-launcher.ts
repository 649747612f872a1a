import { Spools, spoolStem } from './adopt.ts';
import { KILL } from './end-processes.ts';
import { KeeperLink } from './keeper-link.ts';
import type { LaunchResult } from './launch.ts';
import type { Launcher, LaunchOrder, LaunchRun, RunLaunches, Stop } from './launcher.ts';
import { leasePath } from './lease.ts';
import type { OperatingSystem } from './operating-system.ts';
import { listLaunch, unlistLaunch } from './orphans.ts';
import { failedLaunch } from './protocol.ts';
import type { KeeperProcess } from './spawn-keeper.ts';
import { spoolPath } from './spool.ts';

interface KeeperSource {
  /** Where a keeper notes that it has lost its engine. */
  readonly dir: string;
  /** On a shared store: where launches are listed while they last, in case they are orphaned. */
  readonly listDir?: string;
  /** A keeper that was started early, to boot while the engine loads. */
  readonly booting?: KeeperProcess;
  spawn(): KeeperProcess;
}

/** Launches commands through this process's keeper, which starts on first use, and anew if it dies. */
export class KeeperLauncher implements Launcher {
  private link?: KeeperLink;
  private hasLeftRuns = false;

  constructor(
    private readonly system: OperatingSystem,
    private readonly keepers: KeeperSource,
  ) {
    this.link = keepers.booting && new KeeperLink(system, keepers.booting);
  }

  keeperId(): string {
    return this.current().id;
  }

  privatePath(name: string): string {
    return this.current().privatePath(name);
  }

  async launch({ keeper, run, ...order }: LaunchOrder, stop?: Stop): Promise<LaunchResult> {
    const link = this.link?.id === keeper ? this.link : undefined;
    const passOnStop = (): void => link?.stop(order.key, stop?.request() ?? KILL);
    stop?.signal.addEventListener('abort', passOnStop);
    const { listDir } = this.keepers;
    const { key, mark } = order;
    if (listDir && run)
      listLaunch(this.system.files, listDir, { keeper, key, mark, spool: spoolPath(spoolStem(run.dataDir), keeper) });
    const result = await link?.launch({
      ...order,
      keepersDir: this.keepers.dir,
      spoolStem: run && spoolStem(run.dataDir),
      leaseFile: run?.leasedUntil === undefined ? undefined : leasePath(run.dataDir),
      startBy: run?.leasedUntil,
    });
    stop?.signal.removeEventListener('abort', passOnStop);
    if (result) {
      this.unlist(keeper, key);
      return result;
    }
    // The keeper has died, perhaps after it noted the result.
    return run ? this.openRun(run).adopt({ ...order, keeper }, stop) : failedLaunch('interrupted', 'interrupted');
  }

  openRun(run: LaunchRun): RunLaunches {
    return new Spools(this.system, run, {
      keepersDir: this.keepers.dir,
      hasSent: (keeper, key): boolean | undefined =>
        this.link?.id === keeper && !this.link.isLost ? this.link.isPending(key) : undefined,
      onEnd: (keeper, key): void => this.unlist(keeper, key),
      onLeave: (): void => {
        this.hasLeftRuns = true;
      },
    });
  }

  async close(hasLeftRuns: boolean): Promise<void> {
    if (!hasLeftRuns && !this.hasLeftRuns) await this.link?.dismiss();
    this.link?.close();
  }

  private unlist(keeper: string, key: string): void {
    if (this.keepers.listDir) unlistLaunch(this.system.files, this.keepers.listDir, { keeper, key });
  }

  private current(): KeeperLink {
    if (!this.link || this.link.isLost) this.link = new KeeperLink(this.system, this.keepers.spawn());
    return this.link;
  }
}
