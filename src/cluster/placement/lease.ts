import { readlinkSync } from 'node:fs';
import { identify } from '../../process/identity.ts';
import { writeLease } from '../../process/lease.ts';
import type { Lease } from '../../runtime/context/cluster.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { derivedId } from '../../runtime/host/ids.ts';
import type { Settings } from '../../settings/settings.ts';
import type { Leases, ProcessRecord } from '../../store/processes.ts';
import { messageOf } from '../../values/failure.ts';
import type { JsonObject } from '../../values/json.ts';

/** After this long without a renewal, others may take over. */
const LEASE_MS = 20_000;
/** The steps end this much earlier, so that they are gone by then. */
const MARGIN_MS = 5000;
const RENEW_MS = 2000;

/** Processes with the same home see the same spools and the same process ids, so one can adopt another's steps. */
export function homeId({ paths }: Settings): string {
  const boot = identify(process.pid).split('_')[2];
  return derivedId(paths.data, boot, process.platform === 'linux' ? readlinkSync('/proc/self/ns/pid') : '');
}

/** This process's lease on a shared store. If the lease is lost, the process abandons its runs. */
export class StoreLease implements Lease {
  safeUntil = 0;
  private isTaken = false;
  private isClosed = false;
  private details: JsonObject = {};
  private readonly leaseFiles = new Set<string>();
  private cancelRenewal?: () => void;
  private cancelExpiry?: () => void;

  constructor(
    private readonly engine: Pick<Engine, 'id' | 'drivers' | 'observer' | 'clock' | 'files'>,
    private readonly leases: Leases,
  ) {}

  get home(): string {
    return this.leases.home;
  }

  /** Whether this process may claim a run now. */
  get isHeld(): boolean {
    return this.isTaken && this.engine.clock.steady() < this.safeUntil;
  }

  async begin(): Promise<void> {
    await this.extend();
    this.keepRenewing();
  }

  async describe(details: JsonObject): Promise<void> {
    this.details = details;
    if (this.isHeld) await this.leases.take(this.record(), LEASE_MS);
  }

  cover(path: string): () => void {
    writeLease(path, this.safeUntil, this.engine.files);
    this.leaseFiles.add(path);
    return (): void => void this.leaseFiles.delete(path);
  }

  /** If steps are left running, the lease is left to expire, so that no other machine takes their runs early. */
  async close(hasLeftSteps: boolean): Promise<void> {
    this.isClosed = true;
    this.cancelRenewal?.();
    this.cancelExpiry?.();
    if (!hasLeftSteps && this.isTaken) await this.leases.end(this.engine.id).catch(() => {});
  }

  private keepRenewing(): void {
    if (this.isClosed) return;
    this.cancelRenewal = this.engine.clock.after(RENEW_MS, async () => {
      await this.extend().catch(
        (error) => this.isTaken && this.logMessage('warn', `could not renew the lease: ${messageOf(error)}`),
      );
      this.keepRenewing();
    });
  }

  private async extend(): Promise<void> {
    // Measured before the request, so that a slow answer can only shorten the lease that this process assumes.
    const asked = this.engine.clock.steady();
    if (this.isTaken && !(this.isHeld && (await this.leases.renew(this.engine.id, LEASE_MS)))) this.lose();
    if (!this.isTaken) await this.leases.take(this.record(), LEASE_MS);
    if (this.isClosed) return;
    this.isTaken = true;
    this.safeUntil = asked + LEASE_MS - MARGIN_MS;
    this.cancelExpiry?.();
    this.cancelExpiry = this.engine.clock.after(this.safeUntil - this.engine.clock.steady(), () => this.lose());
    for (const path of this.leaseFiles) this.tryToWrite(path, this.safeUntil);
  }

  private lose(): void {
    if (!this.isTaken || this.isClosed) return;
    this.isTaken = false;
    this.logMessage(
      'error',
      `the lease has ended, so this process gives up its runs (${this.engine.drivers.size}) and ends their steps`,
    );
    this.leaseFiles.clear();
    for (const driver of this.engine.drivers.values()) driver.abandon();
  }

  /** A failed write is only logged: it ends the steps of that file's run, and must not affect other runs. */
  private tryToWrite(path: string, until: number): void {
    try {
      writeLease(path, until, this.engine.files);
    } catch (error) {
      this.logMessage('error', messageOf(error));
    }
  }

  private record(): ProcessRecord {
    return { id: this.engine.id, home: this.home, details: this.details };
  }

  private logMessage(level: 'warn' | 'error', message: string): void {
    this.engine.observer.log?.({ at: this.engine.clock.now(), level, message });
  }
}
