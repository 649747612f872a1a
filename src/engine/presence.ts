import { mkdirSync, readlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { identify } from '../process/identity.ts';
import { writeLease } from '../process/lease.ts';
import { machineClock } from '../process/timer.ts';
import type { Settings } from '../settings/settings.ts';
import type { Leases, ProcessRecord } from '../store/processes.ts';
import { messageOf } from '../values/failure.ts';
import type { JsonObject } from '../values/json.ts';
import type { Engine } from './engine.ts';
import { derivedId } from './ids.ts';

/** After this long without a renewal, others may take over. */
export const LEASE_MS = 20_000;
/** The steps end this much earlier, so that they are gone by then. */
const MARGIN_MS = 5000;
const RENEW_MS = 2000;

/** Processes with the same home see the same spools and the same process ids, so one can adopt another's steps. */
export function homeId({ paths }: Settings): string {
  const boot = identify(process.pid).split('_')[2];
  return derivedId(paths.data, boot, process.platform === 'linux' ? readlinkSync('/proc/self/ns/pid') : '');
}

/** This process's lease on a shared store, and what follows when it ends. */
export class Presence {
  /** On the machine's clock: when this process's steps must be gone. */
  safeUntil = 0;
  private isHeld = false;
  private isClosed = false;
  private details: JsonObject = {};
  private readonly leaseFiles = new Set<string>();
  private renewal?: NodeJS.Timeout;
  private expiry?: NodeJS.Timeout;

  constructor(
    private readonly engine: Pick<Engine, 'id' | 'drivers' | 'observer'>,
    private readonly leases: Leases,
    readonly home: string,
  ) {}

  /** Whether this process may claim a run now. */
  get holdsLease(): boolean {
    return this.isHeld && machineClock() < this.safeUntil;
  }

  async begin(): Promise<void> {
    await this.extend();
    this.keepRenewing();
  }

  /** Publishes what this process says of itself. */
  async describe(details: JsonObject): Promise<void> {
    this.details = details;
    if (this.holdsLease) await this.leases.take(this.record(), LEASE_MS);
  }

  /** Keeps a run's lease file current until the returned function is called. */
  cover(path: string): () => void {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeLease(path, this.safeUntil);
    this.leaseFiles.add(path);
    return (): void => void this.leaseFiles.delete(path);
  }

  /** Steps that are left running keep other machines off until the lease ends by itself. */
  async close(hasLeftSteps: boolean): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.renewal);
    clearTimeout(this.expiry);
    if (!hasLeftSteps && this.isHeld) await this.leases.end(this.engine.id).catch(() => {});
  }

  private keepRenewing(): void {
    if (this.isClosed) return;
    this.renewal = setTimeout(async () => {
      await this.extend().catch(
        (error) => this.isHeld && this.say('warn', `could not renew the lease: ${messageOf(error)}`),
      );
      this.keepRenewing();
    }, RENEW_MS);
  }

  private async extend(): Promise<void> {
    // From before the request, so that a slow answer can only shorten what this process counts on.
    const asked = machineClock();
    if (this.isHeld && !(this.holdsLease && (await this.leases.renew(this.engine.id, LEASE_MS)))) this.lose();
    if (!this.isHeld) await this.leases.take(this.record(), LEASE_MS);
    if (this.isClosed) return;
    this.isHeld = true;
    this.safeUntil = asked + LEASE_MS - MARGIN_MS;
    clearTimeout(this.expiry);
    this.expiry = setTimeout(() => this.lose(), this.safeUntil - machineClock());
    for (const path of this.leaseFiles) this.tryToWrite(path, this.safeUntil);
  }

  private lose(): void {
    if (!this.isHeld || this.isClosed) return;
    this.isHeld = false;
    this.say(
      'error',
      `the lease has ended, so this process gives up its runs (${this.engine.drivers.size}) and ends their steps`,
    );
    this.leaseFiles.clear();
    for (const driver of this.engine.drivers.values()) driver.abandon();
  }

  /** A file that cannot be renewed ends its own run's steps, and no other's. */
  private tryToWrite(path: string, until: number): void {
    try {
      writeLease(path, until);
    } catch (error) {
      this.say('error', messageOf(error));
    }
  }

  private record(): ProcessRecord {
    return { id: this.engine.id, home: this.home, details: this.details };
  }

  private say(level: 'warn' | 'error', message: string): void {
    this.engine.observer.log?.({ at: Date.now(), level, message });
  }
}
