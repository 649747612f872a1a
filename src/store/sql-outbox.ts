import { sql } from 'kysely';
import type { Backlog, ChannelHealth, Delivery, Outbox, Unrouted } from './outbox.ts';
import type { Database } from './tables.ts';
import { deliveryRow } from './write-outbox.ts';

/** After this many failures a message goes behind the others, in case it is the message that its channel cannot take. */
const FAILURES_PER_TURN = 5;

export function sqlOutbox(db: Database): Outbox {
  const atomically = <T>(work: (transaction: Database) => Promise<T>): Promise<T> => db.transaction().execute(work);
  return {
    unrouted: (limit): Promise<Unrouted[]> =>
      db.selectFrom('outbox').selectAll().orderBy('at').orderBy('id').limit(limit).execute(),

    route: (entries): Promise<void> =>
      atomically(async (transaction) => {
        for (const entry of entries) {
          const taken = await transaction.deleteFrom('outbox').where('id', '=', entry.id).executeTakeFirst();
          if (!taken.numDeletedRows || entry.channels.length === 0) continue;
          const rows = entry.channels.map((channel) => deliveryRow(entry, channel));
          await transaction.insertInto('deliveries').values(rows).execute();
        }
      }),

    async backlogs(): Promise<Backlog[]> {
      const rows = await db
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
    },

    async lease(channel, owner, takesAny): Promise<Delivery | undefined> {
      const inOrder = db
        .selectFrom('deliveries')
        .where('channel', '=', channel)
        .orderBy(sql`failures / ${sql.lit(FAILURES_PER_TURN)}`)
        .orderBy('at')
        .orderBy('id')
        .limit(1);
      const columns = ['channel', 'id', 'at', 'body', 'failures'] as const;
      const held = await inOrder.select(columns).where('owner', '=', owner).executeTakeFirst();
      if (held || !takesAny) return held;
      return db
        .updateTable('deliveries')
        .set({ owner })
        .where('channel', '=', channel)
        .where('owner', 'is', null)
        .where('id', '=', inOrder.select('id'))
        .returning(columns)
        .executeTakeFirst();
    },

    async release(owner): Promise<void> {
      await db.updateTable('deliveries').set({ owner: null }).where('owner', '=', owner).execute();
    },

    delivered: (delivery, at): Promise<void> =>
      atomically(async (transaction) => {
        await drop(transaction, delivery);
        await markHealthy(transaction, delivery.channel, at);
      }),

    failed: (delivery, { error: reason, at, retryAt }): Promise<void> =>
      atomically(async (transaction) => {
        const wasThere = await (retryAt === undefined
          ? drop(transaction, delivery)
          : putOff(transaction, delivery, retryAt));
        // It was discarded while it was being sent, and its channel's error with it.
        if (!wasThere) return;
        // It may quote a server's answer, and PostgreSQL's text cannot hold a NUL.
        const error = reason.replaceAll('\0', '');
        await transaction
          .insertInto('channel_health')
          .values({ channel: delivery.channel, failures: 1, error, failed_at: at })
          .onConflict((conflict) =>
            conflict
              .column('channel')
              .doUpdateSet((row) => ({ error, failed_at: at, failures: row('channel_health.failures', '+', 1) })),
          )
          .execute();
      }),

    async hasten(channel): Promise<void> {
      const update = db.updateTable('deliveries').set({ due_at: 0 }).where('due_at', '>', 0);
      await (channel === undefined ? update : update.where('channel', '=', channel)).execute();
    },

    discard: (channel): Promise<number> =>
      atomically(async (transaction) => {
        await transaction.deleteFrom('channel_health').where('channel', '=', channel).execute();
        const result = await transaction.deleteFrom('deliveries').where('channel', '=', channel).executeTakeFirst();
        return Number(result.numDeletedRows);
      }),

    async health(): Promise<ChannelHealth[]> {
      return (await db.selectFrom('channel_health').selectAll().execute()).map((row) => ({
        channel: row.channel,
        failures: row.failures,
        error: row.error ?? undefined,
        failedAt: row.failed_at ?? undefined,
        deliveredAt: row.delivered_at ?? undefined,
      }));
    },

    markHealthy: (channel, at): Promise<void> => markHealthy(db, channel, at),

    async couriers(): Promise<string[]> {
      return (await db.selectFrom('couriers').selectAll().execute()).map((row) => row.process);
    },

    async addCourier(process): Promise<void> {
      await db.insertInto('couriers').values({ process }).execute();
    },

    async removeCourier(process): Promise<void> {
      await db.deleteFrom('couriers').where('process', '=', process).execute();
    },
  };
}

async function drop(db: Database, { channel, id }: Delivery): Promise<boolean> {
  const removal = db.deleteFrom('deliveries').where('channel', '=', channel).where('id', '=', id);
  return (await removal.executeTakeFirst()).numDeletedRows > 0;
}

async function putOff(db: Database, { channel, id, failures }: Delivery, until: number): Promise<boolean> {
  const ofChannel = db.updateTable('deliveries').where('channel', '=', channel);
  const freeing = ofChannel.set({ owner: null, failures: failures + 1 }).where('id', '=', id);
  if (!(await freeing.executeTakeFirst()).numUpdatedRows) return false;
  await ofChannel.set({ due_at: until }).where('owner', 'is', null).execute();
  return true;
}

async function markHealthy(db: Database, channel: string, at: number): Promise<void> {
  const healthy = { failures: 0, error: null, failed_at: null, delivered_at: at };
  await db
    .insertInto('channel_health')
    .values({ channel, ...healthy })
    .onConflict((conflict) => conflict.column('channel').doUpdateSet(healthy))
    .execute();
}
