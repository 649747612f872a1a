import { Postgres } from '../../test/support/postgres.ts';

/** A server with its default, synced commits, for as long as `use` takes. */
export async function withPostgres<T>(use: (url: string, postgres: Postgres) => Promise<T>): Promise<T> {
  const postgres = await Postgres.create({ syncs: true });
  try {
    return await use(await postgres.newDatabase(), postgres);
  } finally {
    await postgres.remove();
  }
}
