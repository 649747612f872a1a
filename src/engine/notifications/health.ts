import type { Setup } from '../../notify/setup.ts';
import type { ChannelHealth } from '../../store/outbox.ts';
import type { Engine } from '../engine.ts';
import { MAIL_CHANNEL } from '../journal/outbox-entries.ts';

export interface Standing extends ChannelHealth {
  readonly name: string;
  readonly isFailing: boolean;
  /** Messages that wait for it. */
  readonly pending: number;
  readonly retryAt?: number;
}

/** How each channel fares. A workflow's own mail counts as one, and so does a removed channel that has messages. */
export async function readHealth({ store }: Engine, { channels }: Setup): Promise<Standing[]> {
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

/** Ends the pause of one channel, or of all. */
export async function retryDeliveries({ store, post }: Engine, channel?: string): Promise<void> {
  await store.outbox.hasten(channel);
  post.posted();
}
