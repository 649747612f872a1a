import { sql } from 'kysely';
import { type Deletion, deletionsAfter } from '../deletions.ts';
import { CHUNK_BYTES, type Chunk, type FileBatch, type FileStore, type StoredFile } from '../files.ts';
import { Conflict } from '../store.ts';
import type { Database } from '../tables.ts';

export function postgresFiles(db: Database): FileStore {
  /** The lock keeps a claim or a deletion of the run from coming between the comparison and the write. */
  const withRun = (key: string, epoch: number | undefined, write: (db: Database) => Promise<void>): Promise<void> =>
    db
      .transaction()
      .setIsolationLevel('read committed')
      .execute(async (transaction) => {
        const run = await transaction
          .selectFrom('runs')
          .select('epoch')
          .where('key', '=', key)
          .forShare()
          .executeTakeFirst();
        if (!run || run.epoch !== (epoch ?? run.epoch)) throw new Conflict(key, 'changed');
        await write(transaction);
      });

  return {
    write: (key, epoch, batch): Promise<void> =>
      withRun(key, epoch, (transaction) => writeBatch(transaction, key, batch)),

    append: (key, path, bytes): Promise<void> =>
      withRun(key, undefined, async (transaction) => {
        const now = Date.now();
        const file = { area: 'logs', path, kind: 'file', version: 'run-log', mode: 0o600 } as const;
        const { size, version } = await transaction
          .insertInto('files')
          .values({ run_key: key, ...file, size: bytes.length, modified_at: now })
          .onConflict((conflict) =>
            conflict
              .columns(['run_key', 'area', 'path'])
              .doUpdateSet({ size: sql`files.size + excluded.size`, modified_at: now }),
          )
          .returning(['size', 'version'])
          .executeTakeFirstOrThrow();
        await insertChunks(transaction, key, [{ version, at: size - bytes.length, bytes }]);
      }),

    async holder(key): Promise<string | undefined> {
      return (await db.selectFrom('file_holders').select('token').where('run_key', '=', key).executeTakeFirst())?.token;
    },

    async list(key, area, { paths, skipsEmpty } = {}): Promise<StoredFile[]> {
      let query = db.selectFrom('files').selectAll().where('run_key', '=', key).where('area', '=', area);
      if (paths) query = query.where(sql<boolean>`path = any(${paths})`);
      if (skipsEmpty) query = query.where(sql<boolean>`(size > 0 or problem is not null)`);
      const rows = await query.execute();
      return rows.map(({ run_key: _, modified_at, problem, ...file }) => ({
        ...file,
        modifiedAt: modified_at,
        problem: problem ?? undefined,
      }));
    },

    async read(key, version, from, to): Promise<Buffer> {
      const chunks = await db
        .selectFrom('file_chunks')
        .select(['at', 'body'])
        .where('run_key', '=', key)
        .where('version', '=', version)
        .where('at', '>', from - CHUNK_BYTES)
        .where('at', '<', to)
        .where(sql<boolean>`at + size > ${from}`)
        .orderBy('at')
        .execute();
      const start = chunks[0]?.at ?? from;
      const bytes = Buffer.concat(chunks.map(({ body }) => Buffer.from(body, 'base64')));
      return start > from ? Buffer.alloc(0) : bytes.subarray(from - start, to - start);
    },

    deletionsAfter: (mark): Promise<Deletion[]> => deletionsAfter(db, mark),

    async withArtifacts(keys): Promise<Set<string>> {
      const rows = await db
        .selectFrom('files')
        .select('run_key')
        .distinct()
        .where(sql<boolean>`run_key = any(${keys})`)
        .where('area', '=', 'artifacts')
        .where('kind', '<>', 'removed')
        .execute();
      return new Set(rows.map((row) => row.run_key));
    },
  };
}

export async function writeBatch(
  db: Database,
  key: string,
  { holder, chunks, files, dropped }: FileBatch,
): Promise<void> {
  await db
    .insertInto('file_holders')
    .values({ run_key: key, token: holder })
    .onConflict((conflict) =>
      conflict.column('run_key').doUpdateSet({ token: holder }).where('file_holders.token', '<>', holder),
    )
    .execute();
  await insertChunks(db, key, chunks);
  if (dropped.length > 0)
    await db.deleteFrom('file_chunks').where('run_key', '=', key).where('version', 'in', dropped).execute();
  if (files.length === 0) return;
  const changing = ['kind', 'version', 'size', 'mode', 'modified_at', 'problem'];
  await db
    .insertInto('files')
    .values(
      files.map(({ modifiedAt, problem = null, ...file }) => ({
        ...file,
        run_key: key,
        modified_at: modifiedAt,
        problem,
      })),
    )
    .onConflict((conflict) =>
      conflict
        .columns(['run_key', 'area', 'path'])
        .doUpdateSet(Object.fromEntries(changing.map((column) => [column, sql.ref(`excluded.${column}`)]))),
    )
    .execute();
}

async function insertChunks(db: Database, key: string, chunks: readonly Chunk[]): Promise<void> {
  const rows = chunks.map(({ version, at, bytes }) => ({
    run_key: key,
    version,
    at,
    size: bytes.length,
    body: bytes.toString('base64'),
  }));
  if (rows.length > 0) await db.insertInto('file_chunks').values(rows).execute();
}
