import { sql } from 'kysely';
import type { Database } from '../tables.ts';

export async function createDispatches(db: Database): Promise<void> {
  await sql`create table dispatches (
    run_key text primary key, job text not null, route text not null, queue text not null,
    queued_at bigint not null, is_relayed integer not null)`.execute(db);
  await sql`create index dispatches_in_line on dispatches (is_relayed, queue, queued_at, run_key)`.execute(db);
}
