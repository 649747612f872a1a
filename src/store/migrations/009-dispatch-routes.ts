import { sql } from 'kysely';
import type { Database } from '../tables.ts';

export async function indexDispatchRoutes(db: Database): Promise<void> {
  await sql`drop index dispatches_in_line`.execute(db);
  await sql`create index dispatches_in_line on dispatches (is_relayed, queue, route, queued_at, run_key)`.execute(db);
}
