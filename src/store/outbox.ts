import { sql } from 'kysely';
import type { NoticeEvent } from '../run/notice.ts';
import type { Database, Tables } from './tables.ts';

/** A notification that is written with a commit. */
export interface OutboxEntry {
  readonly id: string;
  readonly event: NoticeEvent;
  readonly at: number;
  /** JSON. */
  readonly body: string;
  /** Set if the destination is already known. Otherwise the entry is kept only if some rule asks for its event. */
  readonly channel?: string;
}

/** The process that commits through this store. */
export interface Sender {
  readonly process: string;
  /** Whether a rule that is not in the store asks for this event. */
  wants(event: NoticeEvent): boolean;
  /** Called after a commit that has added to the outbox. */
  posted(): void;
}

export type Unrouted = Pick<OutboxEntry, 'id' | 'at' | 'body'>;

export interface Delivery extends Unrouted {
  readonly channel: string;
  readonly failures: number;
}

/** The pending deliveries of one channel that are leased to one process, or to none. */
export interface Backlog {
  readonly channel: string;
  readonly owner?: string;
  readonly count: number;
  readonly dueAt: number;
}

export interface ChannelHealth {
  readonly channel: string;
  /** The number of failures since the last successful delivery. */
  readonly failures: number;
  readonly error?: string;
  readonly failedAt?: number;
  readonly deliveredAt?: number;
}

/** After this many failures a message moves behind the others, in case it alone is what the channel rejects. */
const FAILURES_PER_TURN = 5;

/** Notifications that have been committed and not yet delivered. Each call is one transaction. */
export class Outbox {
  sender?: Sender;

  constructor(private readonly db: Database) {}

  /** Oldest first. */
  unrouted(limit: number): Promise<Unrouted[]> {
    return this.db.selectFrom('outbox').selectAll().orderBy('at').orderBy('id').limit(limit).execute();
  }

  /** Replaces each entry with a delivery for each of its channels, unless another process already has. */
  route(entries: readonly (Unrouted & { readonly channels: readonly string[] })[]): Promise<void> {
    return this.db.transaction().execute(async (transaction) => {
      for (const entry of entries) {
        const taken = await transaction.deleteFrom('outbox').where('id', '=', entry.id).executeTakeFirst();
        if (!taken.numDeletedRows || entry.channels.length === 0) continue;
        const rows = entry.channels.map((channel) => deliveryRow(entry, channel));
        await transaction.insertInto('deliveries').values(rows).execute();
      }
    });
  }

  async backlogs(): Promise<Backlog[]> {
    const rows = await this.db
      .selectFrom('deliveries')
      .select(({ fn }) => ['channel', 'owner', fn.countAll().as('count'), fn.min('due_at').as('due_at')])
      .groupBy(['channel', 'owner'])
      .execute();
    return rows.map(({ channel, owner, count, due_at }) => ({
      channel,
      owner: owner ?? undefined,
      count: Number(count),
      dueAt: Number(due_at),
    }));
  }

  /** Leases the channel's next delivery to `owner`: one that it already holds or, with `takesAny`, a free one. */
  async lease(channel: string, owner: string, takesAny: boolean): Promise<Delivery | undefined> {
    const inOrder = this.db
      .selectFrom('deliveries')
      .where('channel', '=', channel)
      .orderBy(sql`failures / ${sql.lit(FAILURES_PER_TURN)}`)
      .orderBy('at')
      .orderBy('id')
      .limit(1);
    const columns = ['channel', 'id', 'at', 'body', 'failures'] as const;
    const held = await inOrder.select(columns).where('owner', '=', owner).executeTakeFirst();
    if (held || !takesAny) return held;
    return this.db
      .updateTable('deliveries')
      .set({ owner })
      .where('channel', '=', channel)
      .where('owner', 'is', null)
      .where('id', '=', inOrder.select('id'))
      .returning(columns)
      .executeTakeFirst();
  }

  /** Releases every lease that a process holds. */
  async release(owner: string): Promise<void> {
    await this.db.updateTable('deliveries').set({ owner: null }).where('owner', '=', owner).execute();
  }

  delivered(delivery: Delivery, at: number): Promise<void> {
    return this.db.transaction().execute(async (transaction) => {
      await drop(transaction, delivery);
      await new Outbox(transaction).markHealthy(delivery.channel, at);
    });
  }

  /** Releases the delivery and delays its whole channel until `retryAt`. With no `retryAt`, drops the delivery. */
  failed(delivery: Delivery, { error, at, retryAt }: { error: string; at: number; retryAt?: number }): Promise<void> {
    return this.db.transaction().execute(async (transaction) => {
      const wasThere = await (retryAt === undefined
        ? drop(transaction, delivery)
        : postpone(transaction, delivery, retryAt));
      // If it was discarded while it was being sent, its channel's error was cleared too and must stay so.
      if (wasThere) await new Outbox(transaction).markFailing(delivery.channel, error, at);
    });
  }

  /** Makes the deliveries of a channel, or of all, due now. */
  async hasten(channel?: string): Promise<void> {
    const update = this.db.updateTable('deliveries').set({ due_at: 0 }).where('due_at', '>', 0);
    await (channel === undefined ? update : update.where('channel', '=', channel)).execute();
  }

  /** Drops a channel's deliveries and its health, and returns how many there were. */
  discard(channel: string): Promise<number> {
    return this.db.transaction().execute(async (transaction) => {
      await transaction.deleteFrom('channel_health').where('channel', '=', channel).execute();
      const result = await transaction.deleteFrom('deliveries').where('channel', '=', channel).executeTakeFirst();
      return Number(result.numDeletedRows);
    });
  }

  async health(): Promise<ChannelHealth[]> {
    return (await this.db.selectFrom('channel_health').selectAll().execute()).map((row) => ({
      channel: row.channel,
      failures: row.failures,
      error: row.error ?? undefined,
      failedAt: row.failed_at ?? undefined,
      deliveredAt: row.delivered_at ?? undefined,
    }));
  }

  async markHealthy(channel: string, at: number): Promise<void> {
    const healthy = { failures: 0, error: null, failed_at: null, delivered_at: at };
    await this.db
      .insertInto('channel_health')
      .values({ channel, ...healthy })
      .onConflict((conflict) => conflict.column('channel').doUpdateSet(healthy))
      .execute();
  }

  async markFailing(channel: string, reason: string, at: number): Promise<void> {
    // It may quote a server's answer, and PostgreSQL's text cannot hold a NUL.
    const error = reason.replaceAll('\0', '');
    await this.db
      .insertInto('channel_health')
      .values({ channel, failures: 1, error, failed_at: at })
      .onConflict((conflict) =>
        conflict
          .column('channel')
          .doUpdateSet((row) => ({ error, failed_at: at, failures: row('channel_health.failures', '+', 1) })),
      )
      .execute();
  }

  /** The schedulers and servers that have registered to deliver every notification. Some may have died since. */
  async deliverers(): Promise<string[]> {
    return (await this.db.selectFrom('couriers').selectAll().execute()).map((row) => row.process);
  }

  async addDeliverer(process: string): Promise<void> {
    await this.db.insertInto('couriers').values({ process }).execute();
  }

  async removeDeliverer(process: string): Promise<void> {
    await this.db.deleteFrom('couriers').where('process', '=', process).execute();
  }
}

async function drop(db: Database, { channel, id }: Delivery): Promise<boolean> {
  const removal = db.deleteFrom('deliveries').where('channel', '=', channel).where('id', '=', id);
  return (await removal.executeTakeFirst()).numDeletedRows > 0;
}

async function postpone(db: Database, { channel, id, failures }: Delivery, until: number): Promise<boolean> {
  const ofChannel = db.updateTable('deliveries').where('channel', '=', channel);
  const freeing = ofChannel.set({ owner: null, failures: failures + 1 }).where('id', '=', id);
  if (!(await freeing.executeTakeFirst()).numUpdatedRows) return false;
  await ofChannel.set({ due_at: until }).where('owner', 'is', null).execute();
  return true;
}

/** Writes the entries that some channel or rule may want, in a commit's transaction. Returns whether it wrote any. */
export async function writeOutbox(db: Database, entries: readonly OutboxEntry[], sender?: Sender): Promise<boolean> {
  let asked: Promise<string[]> | undefined;
  let hasWritten = false;
  for (const entry of entries) {
    const { id, at, body, event, channel } = entry;
    if (channel !== undefined) {
      // Lease it to the committing process, which has the workflow's secrets loaded.
      await db
        .insertInto('deliveries')
        .values(deliveryRow(entry, channel, sender?.process))
        .execute();
    } else {
      asked ??= eventsOfStoredRules(db);
      if (!(await asked).includes(event) && !sender?.wants(event)) continue;
      await db.insertInto('outbox').values({ id, at, body }).execute();
    }
    hasWritten = true;
  }
  return hasWritten;
}

function deliveryRow({ id, at, body }: Unrouted, channel: string, owner?: string): Tables['deliveries'] {
  return { channel, id, at, body, failures: 0, due_at: 0, owner: owner ?? null };
}

async function eventsOfStoredRules(db: Database): Promise<string[]> {
  const rows = await db.selectFrom('notification_settings').select('events').distinct().execute();
  return rows.flatMap(({ events }) => events.split(' '));
}
