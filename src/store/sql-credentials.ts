import type { Credential, CredentialStore } from './credentials.ts';
import type { Database } from './tables.ts';

export interface CredentialsTable {
  id: string;
  kind: Credential['kind'];
  name: string;
  role: string;
  hash: string;
  /** With commas between them. */
  surfaces: string;
  parent_id: string | null;
  created_at: number;
  expires_at: number | null;
  used_at: number | null;
}

export function sqlCredentials(db: Database): CredentialStore {
  return {
    async add({ id, kind, name, role, hash, surfaces, parentId, createdAt, expiresAt }): Promise<boolean> {
      const row = { id, kind, name, role, hash, surfaces: surfaces.join(), created_at: createdAt };
      const inserted = await db
        .insertInto('credentials')
        .values({ ...row, parent_id: parentId ?? null, expires_at: expiresAt ?? null, used_at: null })
        .onConflict((conflict) => conflict.doNothing())
        .executeTakeFirst();
      return Boolean(inserted.numInsertedOrUpdatedRows);
    },

    async get(id): Promise<Credential | undefined> {
      const row = await db.selectFrom('credentials').selectAll().where('id', '=', id).executeTakeFirst();
      return row && toCredential(row);
    },

    async list(kind, name): Promise<Credential[]> {
      const query = db.selectFrom('credentials').selectAll().where('kind', '=', kind).orderBy('created_at');
      return (await (name === undefined ? query : query.where('name', '=', name)).execute()).map(toCredential);
    },

    async spend(id, at, keepUntil): Promise<boolean> {
      const update = db.updateTable('credentials').set({ used_at: at, expires_at: keepUntil });
      return (await update.where('id', '=', id).where('used_at', 'is', null).executeTakeFirst()).numUpdatedRows > 0;
    },

    change(id, values): Promise<void> {
      return db.transaction().execute(async (transaction) => {
        await transaction.updateTable('credentials').set(values).where('id', '=', id).execute();
        await transaction.deleteFrom('credentials').where('parent_id', '=', id).execute();
      });
    },

    async remove(id): Promise<void> {
      await db
        .deleteFrom('credentials')
        .where((each) => each.or({ id, parent_id: id }))
        .execute();
    },

    async removeExpired(now): Promise<void> {
      await db.deleteFrom('credentials').where('expires_at', '<=', now).execute();
    },
  };
}

function toCredential(row: CredentialsTable): Credential {
  return {
    id: row.id,
    kind: row.kind,
    name: row.name,
    role: row.role,
    hash: row.hash,
    surfaces: row.surfaces.split(','),
    parentId: row.parent_id ?? undefined,
    createdAt: row.created_at,
    expiresAt: row.expires_at ?? undefined,
    usedAt: row.used_at ?? undefined,
  };
}
