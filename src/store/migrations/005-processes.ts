import { sql } from 'kysely';
import type { Database } from '../tables.ts';

export async function createProcesses(db: Database): Promise<void> {
  await sql`create table processes (
    id text primary key, home text not null, details text not null, lease_until bigint not null)`.execute(db);
}
