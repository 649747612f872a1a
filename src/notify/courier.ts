import { setMaxListeners } from 'node:events';
import { Undeliverable } from '../actions/mail/smtp.ts';
import type { Backlog, Delivery, Outbox, Unrouted } from '../store/outbox.ts';
import { Failure, messageOf } from '../values/failure.ts';
import { Throttled } from './post-json.ts';

/** What a courier needs from the process that it works in. */
export interface Depot {
  readonly outbox: Outbox;
  readonly process: string;
  /** Whether it is to deliver for everyone, or only what has been leased to it. */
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
/** The death of a process commits nothing, so its leases have to be looked at. So has a store that has failed. */
const PATROL_MS = 1000;
/** A process that is about to exit stays for a retry that is no further off than this. */
const WORTH_WAITING_MS = 1000;

export function pauseAfter(failures: number): number {
  return Math.min(250 * 4 ** (failures - 1), LONGEST_PAUSE_MS);
}

/** Empties the outbox. Each channel gets one message at a time, and no channel waits for another. */
export class Courier {
  private readonly sending = new Map<string, Promise<void>>();
  private readonly stopping = new AbortController();
  private looking?: Promise<void>;
  private hasNews = false;
  private timer?: NodeJS.Timeout;
  private nextDueAt = Number.POSITIVE_INFINITY;
  private onRest?: () => void;

  constructor(private readonly depot: Depot) {
    setMaxListeners(0, this.stopping.signal);
  }

  /** There may be something new to deliver. */
  poke(): void {
    this.hasNews = true;
    this.looking ??= this.look();
  }

  /** Goes on for at most `graceMs`, while there is something to do soon. What is left stays in the outbox. */
  async stop(graceMs: number): Promise<void> {
    let deadline: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      deadline = setTimeout(resolve, graceMs);
      this.onRest = resolve;
      this.poke();
    });
    clearTimeout(deadline);
    this.stopping.abort();
    await this.looking;
    clearTimeout(this.timer);
    await Promise.all(this.sending.values());
    await this.depot.outbox.release(this.depot.process);
  }

  private async look(): Promise<void> {
    let wakeAt = Number.POSITIVE_INFINITY;
    // The run that posted goes first.
    await new Promise(setImmediate);
    while (this.hasNews && !this.stopping.signal.aborted) {
      this.hasNews = false;
      wakeAt = await this.dispatch().catch((error) => {
        this.depot.warn(`cannot deliver notifications: ${messageOf(error)}`);
        return Date.now() + 5 * PATROL_MS;
      });
    }
    this.looking = undefined;
    clearTimeout(this.timer);
    if (Number.isFinite(wakeAt)) this.timer = setTimeout(() => this.poke(), wakeAt - Date.now());
    if (this.sending.size === 0 && this.nextDueAt > Date.now() + WORTH_WAITING_MS) this.onRest?.();
  }

  /** Starts what is due, and returns when to look again. */
  private async dispatch(): Promise<number> {
    const { outbox, process } = this.depot;
    this.nextDueAt = Number.POSITIVE_INFINITY;
    const servesAll = await this.depot.servesAll();
    if (servesAll) await this.route();
    const backlogs = await outbox.backlogs();
    const rivals = backlogs.filter(({ owner }) => owner !== undefined && owner !== process);
    for (const { owner = '' } of servesAll ? rivals : []) {
      if (await this.depot.isAlive(owner)) continue;
      await outbox.release(owner);
      this.hasNews = true;
    }
    const isOurs = ({ channel, owner }: Backlog): boolean =>
      owner === process || (servesAll && !rivals.some((rival) => rival.channel === channel));
    for (const { channel, dueAt } of backlogs.filter(isOurs)) {
      if (this.sending.has(channel)) continue;
      if (dueAt > Date.now()) this.nextDueAt = Math.min(this.nextDueAt, dueAt);
      else await this.sendNext(channel, servesAll);
    }
    return Math.min(this.nextDueAt, rivals.length > 0 ? Date.now() + PATROL_MS : Number.POSITIVE_INFINITY);
  }

  private async route(): Promise<void> {
    const entries = await this.depot.outbox.unrouted(ROUTED_AT_ONCE);
    if (entries.length === 0) return;
    const channels = await this.depot.channelsFor(entries);
    await this.depot.outbox.route(entries.map((entry, index) => ({ ...entry, channels: channels[index] ?? [] })));
    if (entries.length === ROUTED_AT_ONCE) this.hasNews = true;
  }

  private async sendNext(channel: string, takesAny: boolean): Promise<void> {
    const delivery = await this.depot.outbox.lease(channel, this.depot.process, takesAny);
    if (!delivery) return;
    const sent = this.deliver(delivery)
      .catch(async (error) => {
        this.depot.warn(`cannot record a notification's delivery: ${messageOf(error)}`);
        // It is still leased, and would otherwise be sent again as fast as the store can fail.
        await rejectionOf(this.stopping.signal, 60 * PATROL_MS).promise.catch(() => {});
      })
      .finally(() => {
        this.sending.delete(channel);
        this.poke();
      });
    this.sending.set(channel, sent);
  }

  private async deliver(delivery: Delivery): Promise<void> {
    const { outbox } = this.depot;
    const limit = rejectionOf(this.stopping.signal, SEND_TIMEOUT_MS);
    try {
      await Promise.race([this.depot.send(delivery, limit.signal), limit.promise]).finally(limit.cancel);
    } catch (error) {
      const at = Date.now();
      const pause = Math.max(pauseAfter(delivery.failures + 1), error instanceof Throttled ? error.waitMs : 0);
      const retryAt = error instanceof Undeliverable ? undefined : at + Math.min(pause, LONGEST_PAUSE_MS);
      await outbox.failed(delivery, { error: messageOf(error), at, retryAt });
      return this.depot.reportFailure(delivery, messageOf(error), retryAt !== undefined);
    }
    await outbox.delivered(delivery, Date.now());
  }
}

/** Rejects, and aborts its own signal, after a time or when the courier stops. */
function rejectionOf(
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
