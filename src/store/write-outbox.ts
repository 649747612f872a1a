import type { OutboxEntry, Sender, Unrouted } from './outbox.ts';
import type { Database, Tables } from './tables.ts';

/** Keeps, inside a commit's transaction, the entries that someone could want. Returns whether there were any. */
export async function writeOutbox(db: Database, entries: readonly OutboxEntry[], sender?: Sender): Promise<boolean> {
  let asked: Promise<string[]> | undefined;
  let hasWritten = false;
  for (const entry of entries) {
    const { id, at, body, event, channel } = entry;
    if (channel !== undefined) {
      // Its sender has the first try, because it has the workflow's secrets at hand.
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

export function deliveryRow({ id, at, body }: Unrouted, channel: string, owner?: string): Tables['deliveries'] {
  return { channel, id, at, body, failures: 0, due_at: 0, owner: owner ?? null };
}

async function eventsOfStoredRules(db: Database): Promise<string[]> {
  const rows = await db.selectFrom('notification_settings').select('events').distinct().execute();
  return rows.flatMap(({ events }) => events.split(' '));
}
