import { setMaxListeners } from 'node:events';
import { Undeliverable } from '../actions/mail/smtp.ts';
import type { Backlog, Delivery, Outbox, Unrouted } from '../store/outbox.ts';
import { Failure, messageOf } from '../values/failure.ts';
import { Throttled } from './post-json.ts';

/** What the deliverer needs from the process that it runs in. */
interface DelivererHost {
  readonly outbox: Outbox;
  readonly process: string;
  /** Whether this process delivers every notification, or only those leased to it. */
  servesAll(): Promise<boolean>;
  isAlive(process: string): Promise<boolean>;
  channelsFor(entries: readonly Unrouted[]): Promise<string[][]>;
  send(delivery: Delivery, signal: AbortSignal): Promise<void>;
  reportFailure(delivery: Delivery, reason: string, isKept: boolean): Promise<void>;
  warn(message: string): void;
}

const ROUTED_AT_ONCE = 100;
const SEND_TIMEOUT_MS = 30_000;
const LONGEST_PAUSE_MS = 10 * 60_000;
/** How often to check other processes' leases, since a process that dies sends no signal. */
const LEASE_CHECK_MS = 1000;
/** A process that is about to exit waits for a retry that is due within this time. */
const WORTH_WAITING_MS = 1000;

export function pauseAfter(failures: number): number {
  return Math.min(250 * 4 ** (failures - 1), LONGEST_PAUSE_MS);
}

/** Delivers the notifications in the outbox. Each channel gets one at a time, and no channel waits for another. */
export class Deliverer {
  private readonly sending = new Map<string, Promise<void>>();
  private readonly stopping = new AbortController();
  private draining?: Promise<void>;
  private isDirty = false;
  private timer?: NodeJS.Timeout;
  private nextDueAt = Number.POSITIVE_INFINITY;
  private onIdle?: () => void;

  constructor(private readonly host: DelivererHost) {
    setMaxListeners(0, this.stopping.signal);
  }

  /** Tells the deliverer that there may be something new to deliver. */
  poke(): void {
    this.isDirty = true;
    this.draining ??= this.drain();
  }

  /** Keeps delivering what is due soon for at most `graceMs`, then stops. The rest stays in the outbox. */
  async stop(graceMs: number): Promise<void> {
    let deadline: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      deadline = setTimeout(resolve, graceMs);
      this.onIdle = resolve;
      this.poke();
    });
    clearTimeout(deadline);
    this.stopping.abort();
    await this.draining;
    clearTimeout(this.timer);
    await Promise.all(this.sending.values());
    await this.host.outbox.release(this.host.process);
  }

  private async drain(): Promise<void> {
    let wakeAt = Number.POSITIVE_INFINITY;
    // Yield, so that the run which queued the notification goes on first.
    await new Promise(setImmediate);
    while (this.isDirty && !this.stopping.signal.aborted) {
      this.isDirty = false;
      wakeAt = await this.dispatch().catch((error) => {
        this.host.warn(`cannot deliver notifications: ${messageOf(error)}`);
        return Date.now() + 5 * LEASE_CHECK_MS;
      });
    }
    this.draining = undefined;
    clearTimeout(this.timer);
    if (Number.isFinite(wakeAt)) this.timer = setTimeout(() => this.poke(), wakeAt - Date.now());
    if (this.sending.size === 0 && this.nextDueAt > Date.now() + WORTH_WAITING_MS) this.onIdle?.();
  }

  /** Starts what is due, and returns when to look again. */
  private async dispatch(): Promise<number> {
    const { outbox, process } = this.host;
    this.nextDueAt = Number.POSITIVE_INFINITY;
    const servesAll = await this.host.servesAll();
    if (servesAll) await this.route();
    const backlogs = await outbox.backlogs();
    const leasedElsewhere = backlogs.filter(({ owner }) => owner !== undefined && owner !== process);
    for (const { owner = '' } of servesAll ? leasedElsewhere : []) {
      if (await this.host.isAlive(owner)) continue;
      await outbox.release(owner);
      this.isDirty = true;
    }
    const isOurs = ({ channel, owner }: Backlog): boolean =>
      owner === process || (servesAll && !leasedElsewhere.some((other) => other.channel === channel));
    for (const { channel, dueAt } of backlogs.filter(isOurs)) {
      if (this.sending.has(channel)) continue;
      if (dueAt > Date.now()) this.nextDueAt = Math.min(this.nextDueAt, dueAt);
      else await this.sendNext(channel, servesAll);
    }
    return Math.min(
      this.nextDueAt,
      leasedElsewhere.length > 0 ? Date.now() + LEASE_CHECK_MS : Number.POSITIVE_INFINITY,
    );
  }

  private async route(): Promise<void> {
    const entries = await this.host.outbox.unrouted(ROUTED_AT_ONCE);
    if (entries.length === 0) return;
    const channels = await this.host.channelsFor(entries);
    await this.host.outbox.route(entries.map((entry, index) => ({ ...entry, channels: channels[index] ?? [] })));
    if (entries.length === ROUTED_AT_ONCE) this.isDirty = true;
  }

  private async sendNext(channel: string, takesAny: boolean): Promise<void> {
    const delivery = await this.host.outbox.lease(channel, this.host.process, takesAny);
    if (!delivery) return;
    const sent = this.deliver(delivery)
      .catch(async (error) => {
        this.host.warn(`cannot record a notification's delivery: ${messageOf(error)}`);
        // Back off: the delivery is still leased, and would otherwise be resent as fast as the store can fail.
        await timeoutAfter(this.stopping.signal, 60 * LEASE_CHECK_MS).promise.catch(() => {});
      })
      .finally(() => {
        this.sending.delete(channel);
        this.poke();
      });
    this.sending.set(channel, sent);
  }

  private async deliver(delivery: Delivery): Promise<void> {
    const { outbox } = this.host;
    const limit = timeoutAfter(this.stopping.signal, SEND_TIMEOUT_MS);
    try {
      await Promise.race([this.host.send(delivery, limit.signal), limit.promise]).finally(limit.cancel);
    } catch (error) {
      const at = Date.now();
      const pause = Math.max(pauseAfter(delivery.failures + 1), error instanceof Throttled ? error.waitMs : 0);
      const retryAt = error instanceof Undeliverable ? undefined : at + Math.min(pause, LONGEST_PAUSE_MS);
      await outbox.failed(delivery, { error: messageOf(error), at, retryAt });
      return this.host.reportFailure(delivery, messageOf(error), retryAt !== undefined);
    }
    await outbox.delivered(delivery, Date.now());
  }
}

/** A promise that rejects, and a signal that aborts, after `ms` or when the deliverer stops. */
function timeoutAfter(
  stopping: AbortSignal,
  ms: number,
): { promise: Promise<never>; signal: AbortSignal; cancel(): void } {
  const control = new AbortController();
  const { signal } = control;
  const promise = new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
  const timer = setTimeout(() => control.abort(new Failure(`no answer within ${ms / 1000} s`)), ms);
  const stop = (): void => {
    cancel();
    control.abort(new Failure('no answer before the process that was sending it had to exit'));
  };
  const cancel = (): void => {
    clearTimeout(timer);
    stopping.removeEventListener('abort', stop);
  };
  if (stopping.aborted) stop();
  else stopping.addEventListener('abort', stop);
  return { promise, signal, cancel };
}
