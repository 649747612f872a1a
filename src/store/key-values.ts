import { sql } from 'kysely';
import type { Database, KeyValuesTable } from './tables.ts';

export interface KeySpace {
  readonly scope: string;
  readonly namespace: string;
}

export interface KeyValue {
  readonly key: string;
  /** JSON text. */
  readonly value: string;
  readonly version: number;
  /** Milliseconds since the epoch. */
  readonly createdAt: number;
  readonly updatedAt: number;
}

/** The values of the `state.*` actions, which outlive runs. */
export interface KeyValueStore {
  get(space: KeySpace, key: string): Promise<KeyValue | undefined>;
  /** Stores the next version if the current one (0 when absent) is `expectedVersion`. Otherwise returns `undefined`. */
  put(space: KeySpace, key: string, value: string, expectedVersion: number): Promise<KeyValue | undefined>;
  /** Whether there was such a key. */
  delete(space: KeySpace, key: string): Promise<boolean>;
  /** Sorted by key. A limit of 0 is none. */
  list(space: KeySpace, prefix: string, limit: number): Promise<KeyValue[]>;
}

export function sqlKeyValues(db: Database): KeyValueStore {
  return {
    async get(space, key): Promise<KeyValue | undefined> {
      const query = db.selectFrom('key_values').selectAll();
      const row = await query.where((each) => each.and(address(space, key))).executeTakeFirst();
      return row && toEntry(row);
    },

    async put(space, key, value, expectedVersion): Promise<KeyValue | undefined> {
      const now = Date.now();
      const next = { value, version: expectedVersion + 1, updated_at: now };
      const write =
        expectedVersion === 0
          ? db
              .insertInto('key_values')
              .values({ ...address(space, key), ...next, created_at: now })
              .onConflict((conflict) => conflict.doNothing())
              .returningAll()
          : db
              .updateTable('key_values')
              .set(next)
              .where((each) => each.and({ ...address(space, key), version: expectedVersion }))
              .returningAll();
      const row = await write.executeTakeFirst();
      return row && toEntry(row);
    },

    async delete(space, key): Promise<boolean> {
      const query = db.deleteFrom('key_values').where((each) => each.and(address(space, key)));
      return (await query.executeTakeFirst()).numDeletedRows > 0;
    },

    async list({ scope, namespace }, prefix, limit): Promise<KeyValue[]> {
      const query = db
        .selectFrom('key_values')
        .selectAll()
        .where((each) => each.and({ scope, namespace }))
        .where(sql<boolean>`substr(key, 1, length(${prefix})) = ${prefix}`)
        .orderBy('key');
      return (await (limit > 0 ? query.limit(limit) : query).execute()).map(toEntry);
    },
  };
}

type Address = Pick<KeyValuesTable, 'scope' | 'namespace' | 'key'>;

function address({ scope, namespace }: Omit<Address, 'key'>, key: string): Address {
  return { scope, namespace, key };
}

function toEntry(row: KeyValuesTable): KeyValue {
  return { key: row.key, value: row.value, version: row.version, createdAt: row.created_at, updatedAt: row.updated_at };
}
