import type { NotificationSetup } from '../../notify/setup.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { MAIL_CHANNEL } from '../../runtime/journal/outbox-entries.ts';
import type { ChannelHealth } from '../../store/outbox.ts';

export interface ChannelStatus extends ChannelHealth {
  readonly name: string;
  readonly isFailing: boolean;
  /** Messages that wait for it. */
  readonly pending: number;
  readonly retryAt?: number;
}

/**
 * Each channel's delivery status. A workflow's own mail counts as a channel, as does a removed one that has messages.
 */
export async function readHealth({ store }: Engine, { channels }: NotificationSetup): Promise<ChannelStatus[]> {
  const [recorded, backlogs] = [await store.outbox.health(), await store.outbox.backlogs()];
  const ids = new Set([...channels.map(({ id }) => id), ...recorded.map(({ channel }) => channel)]);
  return [...ids].map((id) => {
    const channel = channels.find((one) => one.id === id);
    const health = recorded.find((one) => one.channel === id) ?? { channel: id, failures: 0 };
    const waiting = backlogs.filter((one) => one.channel === id);
    const error = channel?.problem ?? health.error;
    return {
      ...health,
      error,
      name: channel?.name ?? (id.startsWith(MAIL_CHANNEL) ? `Mail of ${id.slice(MAIL_CHANNEL.length)}` : id),
      isFailing: error !== undefined && channel?.enabled !== false,
      pending: waiting.reduce((sum, { count }) => sum + count, 0),
      retryAt: waiting.find(({ owner }) => !owner)?.dueAt || undefined,
    };
  });
}

/** Retries the pending messages of one channel, or of all, without waiting for the back-off. */
export async function retryDeliveries({ store, notifier }: Engine, channel?: string): Promise<void> {
  await store.outbox.hasten(channel);
  notifier.posted();
}

/** Drops a channel's waiting messages and its last error. Returns how many messages there were. */
export function discardDeliveries({ store }: Engine, channel: string): Promise<number> {
  return store.outbox.discard(channel);
}
