import { sql } from 'kysely';
import type { KeyValue, KeyValueStore } from './key-values.ts';
import type { Database, KeyValuesTable } from './tables.ts';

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
