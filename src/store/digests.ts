import type { Digest } from '../run/insights/digest.ts';
import type { Database } from './tables.ts';

/** One finished run that had an agent or a review. The row stays when its run is deleted. */
export interface DigestsTable {
  run_key: string;
  root_key: string;
  ended_at: number;
  /** JSON. Null for a run that ended before this table was made, until it is filled in from the journal. */
  body: string | null;
}

export interface DigestEntry {
  readonly rootKey: string;
  readonly digest: Digest;
}

/** The digests of one root run and of its descendants. */
export interface DigestFamily {
  /** Absent if it has not been filled in. */
  root?: Digest;
  readonly descendants: Digest[];
}

export class DigestStore {
  constructor(private readonly db: Database) {}

  /** Those whose root run ended at this time or later. */
  async families(since: number): Promise<DigestFamily[]> {
    const rows = await this.db
      .selectFrom('digests as root')
      .innerJoin('digests as member', 'member.root_key', 'root.run_key')
      .select(['member.run_key', 'member.root_key', 'member.body'])
      .where('root.ended_at', '>=', since)
      .execute();
    const families = new Map<string, DigestFamily>();
    for (const { run_key, root_key, body } of rows) {
      const family = families.get(root_key) ?? { descendants: [] };
      families.set(root_key, family);
      if (body === null) continue;
      if (run_key === root_key) family.root = JSON.parse(body);
      else family.descendants.push(JSON.parse(body));
    }
    return [...families.values()];
  }

  /** The keys of the runs whose digests have to be filled in: all, or those of one root run. */
  async unfilled(rootKey?: string): Promise<string[]> {
    const all = this.db.selectFrom('digests').select('run_key').where('body', 'is', null);
    const rows = await (rootKey === undefined ? all : all.where('root_key', '=', rootKey)).execute();
    return rows.map((row) => row.run_key);
  }

  /** Changes nothing if a retry has written a newer digest in the meantime. */
  async fill(key: string, digest: Digest): Promise<void> {
    const row = this.db.updateTable('digests').where('run_key', '=', key).where('body', 'is', null);
    await row.set({ body: JSON.stringify(digest) }).execute();
  }
}

export async function writeDigest(db: Database, key: string, { rootKey, digest }: DigestEntry): Promise<void> {
  const columns = { ended_at: Math.round(digest.endedAt), body: JSON.stringify(digest) };
  await db
    .insertInto('digests')
    .values({ run_key: key, root_key: rootKey, ...columns })
    .onConflict((conflict) => conflict.column('run_key').doUpdateSet(columns))
    .execute();
}
