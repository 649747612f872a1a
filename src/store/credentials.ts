import type { Database } from './tables.ts';

/** Who a person is to an OpenID Connect provider. Unlike an email address, it is never given to another. */
export interface Identity {
  readonly issuer: string;
  readonly subject: string;
}

/** A user, API key, login link or session. Only a hash of its secret is stored. */
export interface Credential {
  readonly id: string;
  readonly kind: 'user' | 'key' | 'link' | 'session';
  /** Unique among users and among keys. */
  readonly name: string;
  readonly role: string;
  readonly hash: string;
  /** The interfaces that accept it. */
  readonly surfaces: readonly string[];
  /** The user or link that a session came from. */
  readonly parentId?: string;
  readonly createdAt: number;
  readonly expiresAt?: number;
  /** When a login link was used. */
  readonly usedAt?: number;
  /** Of a user who logs in through single sign-on, and so has no password. */
  readonly identity?: Identity;
}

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
  issuer: string | null;
  subject: string | null;
}

export class CredentialStore {
  constructor(private readonly db: Database) {}

  /** False if the name or the identity is taken. */
  async add(credential: Credential): Promise<boolean> {
    const { id, kind, name, role, hash, surfaces, parentId, createdAt, expiresAt, identity } = credential;
    const row = { id, kind, name, role, hash, surfaces: surfaces.join(), created_at: createdAt, ...identity };
    const inserted = await this.db
      .insertInto('credentials')
      .values({ ...row, parent_id: parentId ?? null, expires_at: expiresAt ?? null, used_at: null })
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirst();
    return Boolean(inserted.numInsertedOrUpdatedRows);
  }

  async get(id: string): Promise<Credential | undefined> {
    const row = await this.db.selectFrom('credentials').selectAll().where('id', '=', id).executeTakeFirst();
    return row && toCredential(row);
  }

  async byIdentity({ issuer, subject }: Identity): Promise<Credential | undefined> {
    const query = this.db.selectFrom('credentials').selectAll().where('issuer', '=', issuer);
    const row = await query.where('subject', '=', subject).executeTakeFirst();
    return row && toCredential(row);
  }

  /** Oldest first. */
  async list(kind: Credential['kind'], name?: string): Promise<Credential[]> {
    const query = this.db.selectFrom('credentials').selectAll().where('kind', '=', kind).orderBy('created_at');
    return (await (name === undefined ? query : query.where('name', '=', name)).execute()).map(toCredential);
  }

  /** Marks a login link as used, and keeps it until `keepUntil`. Returns true for exactly one caller. */
  async spend(id: string, at: number, keepUntil: number): Promise<boolean> {
    const update = this.db.updateTable('credentials').set({ used_at: at, expires_at: keepUntil });
    return (await update.where('id', '=', id).where('used_at', 'is', null).executeTakeFirst()).numUpdatedRows > 0;
  }

  /** Its sessions go on, with the new name and role. */
  async update(id: string, values: Pick<Credential, 'name' | 'role'>): Promise<void> {
    await this.db.updateTable('credentials').set(values).where('id', '=', id).execute();
  }

  async endSessions(id: string): Promise<void> {
    await this.db.deleteFrom('credentials').where('parent_id', '=', id).execute();
  }

  /** `change` and `remove` also end the sessions that came from the credential. */
  change(id: string, values: Partial<Pick<Credential, 'role' | 'hash'>>): Promise<void> {
    return this.db.transaction().execute(async (transaction) => {
      await transaction.updateTable('credentials').set(values).where('id', '=', id).execute();
      await transaction.deleteFrom('credentials').where('parent_id', '=', id).execute();
    });
  }

  async remove(id: string): Promise<void> {
    await this.db
      .deleteFrom('credentials')
      .where((each) => each.or({ id, parent_id: id }))
      .execute();
  }

  async removeExpired(now: number): Promise<void> {
    await this.db.deleteFrom('credentials').where('expires_at', '<=', now).execute();
  }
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
    identity: row.issuer && row.subject ? { issuer: row.issuer, subject: row.subject } : undefined,
  };
}
