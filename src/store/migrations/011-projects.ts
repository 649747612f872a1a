import { sql } from 'kysely';
import { HOME_PROJECT, inferredProject } from '../projects.ts';
import type { Database } from '../tables.ts';

const BATCH = 500;

/** Gives each run the project of the file that it was started from. */
export async function addProjects(db: Database): Promise<void> {
  await sql`alter table runs add column project text not null default '.'`.execute(db);
  await sql`drop index runs_finished`.execute(db);
  const baseConfigs = new Map<string, string | undefined>();
  const batch = db
    .selectFrom('runs')
    .innerJoin('events', 'events.run_key', 'runs.key')
    .select(['key', 'definition', 'body'])
    .where('events.seq', '=', 1)
    .orderBy('key')
    .limit(BATCH);
  for (let after: string | undefined = ''; after !== undefined; ) {
    const runs: { key: string; definition: string; body: string }[] = await batch.where('key', '>', after).execute();
    const keysByProject = new Map<string, string[]>();
    for (const { key, definition, body } of runs) {
      if (!baseConfigs.has(definition)) baseConfigs.set(definition, await baseConfigOf(db, definition));
      const file = parsed(body)?.origin?.file;
      const project = file ? inferredProject(file, baseConfigs.get(definition)) : HOME_PROJECT;
      if (project !== HOME_PROJECT) keysByProject.set(project, [...(keysByProject.get(project) ?? []), key]);
    }
    for (const [project, keys] of keysByProject)
      await db.updateTable('runs').set({ project }).where('key', 'in', keys).execute();
    after = runs.at(-1)?.key;
  }
  await sql`create index runs_finished on runs (name, project, parent_key, finished_at, key, due_at)
    where finished_at is not null`.execute(db);
}

async function baseConfigOf(db: Database, hash: string): Promise<string | undefined> {
  const row = await db.selectFrom('definitions').select('body').where('hash', '=', hash).executeTakeFirst();
  return row && parsed(row.body)?.baseConfigPath;
}

/** One damaged run must not keep the store from opening. */
function parsed(text: string): { baseConfigPath?: string; origin?: { file?: string } } | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
