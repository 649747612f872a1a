import { sql } from 'kysely';
import type { Database } from '../tables.ts';

export async function createDeletions(db: Database): Promise<void> {
  await sql`create table deletions (
    at bigint not null, run_key text not null, name text not null, id text not null, places text not null,
    primary key (at, run_key))`.execute(db);
}
