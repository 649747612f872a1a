import type { Database } from './tables.ts';

export interface StoredWebhook {
  /** The workflow's file name. */
  readonly workflow: string;
  /** JSON, with the token hashed and the secret encrypted. */
  readonly body: string;
  readonly lastUsedAt?: number;
}

export interface WebhookStore {
  list(): Promise<StoredWebhook[]>;
  get(workflow: string): Promise<StoredWebhook | undefined>;
  /** False when the stored body is not `expected`; without that, when there is one already. */
  put(workflow: string, body: string, expected?: string): Promise<boolean>;
  markUsed(workflow: string, at: number): Promise<void>;
  rename(workflow: string, to: string): Promise<void>;
  delete(workflow: string): Promise<boolean>;
}

export function sqlWebhooks(db: Database): WebhookStore {
  const select = async (workflow?: string): Promise<StoredWebhook[]> => {
    const all = db.selectFrom('webhooks').selectAll().orderBy('workflow');
    const rows = await (workflow === undefined ? all : all.where('workflow', '=', workflow)).execute();
    return rows.map((row) => ({ workflow: row.workflow, body: row.body, lastUsedAt: row.last_used_at ?? undefined }));
  };
  return {
    list: (): Promise<StoredWebhook[]> => select(),
    get: async (workflow): Promise<StoredWebhook | undefined> => (await select(workflow))[0],

    async put(workflow, body, expected): Promise<boolean> {
      const write =
        expected === undefined
          ? db
              .insertInto('webhooks')
              .values({ workflow, body })
              .onConflict((conflict) => conflict.doNothing())
              .returning('workflow')
          : db
              .updateTable('webhooks')
              .set({ body })
              .where((row) => row.and({ workflow, body: expected }))
              .returning('workflow');
      return (await write.executeTakeFirst()) !== undefined;
    },

    async markUsed(workflow, at): Promise<void> {
      await db.updateTable('webhooks').set({ last_used_at: at }).where('workflow', '=', workflow).execute();
    },

    rename: (workflow, to): Promise<void> =>
      db.transaction().execute(async (transaction) => {
        await transaction.deleteFrom('webhooks').where('workflow', '=', to).execute();
        await transaction.updateTable('webhooks').set({ workflow: to }).where('workflow', '=', workflow).execute();
      }),

    async delete(workflow): Promise<boolean> {
      return (await db.deleteFrom('webhooks').where('workflow', '=', workflow).executeTakeFirst()).numDeletedRows > 0;
    },
  };
}
