import type { NoticeEvent } from '../run/notice.ts';

/** A message that a commit calls for. */
export interface OutboxEntry {
  readonly id: string;
  readonly event: NoticeEvent;
  readonly at: number;
  /** JSON. */
  readonly body: string;
  /** Set when it is known where it goes. Otherwise it is kept for the rules, if any asks for its event. */
  readonly channel?: string;
}

/** The process on whose behalf a store commits. */
export interface Sender {
  readonly process: string;
  /** Whether a rule that is not in the store asks for this event. */
  wants(event: NoticeEvent): boolean;
  /** After a commit that has left something in the outbox. */
  posted(): void;
}

export type Unrouted = Pick<OutboxEntry, 'id' | 'at' | 'body'>;

/** One message on its way to one channel. */
export interface Delivery extends Unrouted {
  readonly channel: string;
  readonly failures: number;
}

/** The deliveries of one channel that one process holds, or that nobody does. */
export interface Backlog {
  readonly channel: string;
  readonly owner?: string;
  readonly count: number;
  readonly dueAt: number;
}

export interface ChannelHealth {
  readonly channel: string;
  /** Since the last message that got through. */
  readonly failures: number;
  readonly error?: string;
  readonly failedAt?: number;
  readonly deliveredAt?: number;
}

/** Messages between their commit and their arrival. Each call is one transaction. */
export interface Outbox {
  sender?: Sender;
  /** Oldest first. */
  unrouted(limit: number): Promise<Unrouted[]>;
  /** Replaces each entry with a delivery for each of its channels, unless a rival has done so. */
  route(entries: readonly (Unrouted & { readonly channels: readonly string[] })[]): Promise<void>;
  backlogs(): Promise<Backlog[]>;
  /** Gives `owner` the channel's next delivery: one that it holds already, or else, with `takesAny`, one that nobody does. */
  lease(channel: string, owner: string, takesAny: boolean): Promise<Delivery | undefined>;
  /** Frees what a process holds. */
  release(owner: string): Promise<void>;
  delivered(delivery: Delivery, at: number): Promise<void>;
  /** Frees the delivery, and puts off all of its channel's until `retryAt`. Without that, the delivery is dropped. */
  failed(delivery: Delivery, fault: { error: string; at: number; retryAt?: number }): Promise<void>;
  /** Makes the deliveries of a channel, or of all, due now. */
  hasten(channel?: string): Promise<void>;
  /** Drops a channel's deliveries and its health, and returns how many there were. */
  discard(channel: string): Promise<number>;
  health(): Promise<ChannelHealth[]>;
  markHealthy(channel: string, at: number): Promise<void>;
  /** The schedulers and servers that have said that they deliver for all. Some may have died since. */
  couriers(): Promise<string[]>;
  addCourier(process: string): Promise<void>;
  removeCourier(process: string): Promise<void>;
}
