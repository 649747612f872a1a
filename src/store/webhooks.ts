import type { Database, Tables } from './tables.ts';

export interface StoredWebhook {
  /** The workflow's file name. */
  readonly workflow: string;
  /** JSON, with the token hashed and the secret encrypted. */
  readonly body: string;
  readonly lastUsedAt?: number;
}

export class WebhookStore {
  constructor(private readonly db: Database) {}

  async list(): Promise<StoredWebhook[]> {
    return (await this.db.selectFrom('webhooks').selectAll().orderBy('workflow').execute()).map(toWebhook);
  }

  async get(workflow: string): Promise<StoredWebhook | undefined> {
    const row = await this.db.selectFrom('webhooks').selectAll().where('workflow', '=', workflow).executeTakeFirst();
    return row && toWebhook(row);
  }

  /** Compare-and-swap: false if the stored body is not `expected` or, with no `expected`, if one exists. */
  async put(workflow: string, body: string, expected?: string): Promise<boolean> {
    const write =
      expected === undefined
        ? this.db
            .insertInto('webhooks')
            .values({ workflow, body })
            .onConflict((conflict) => conflict.doNothing())
            .returning('workflow')
        : this.db
            .updateTable('webhooks')
            .set({ body })
            .where((row) => row.and({ workflow, body: expected }))
            .returning('workflow');
    return (await write.executeTakeFirst()) !== undefined;
  }

  async markUsed(workflow: string, at: number): Promise<void> {
    await this.db.updateTable('webhooks').set({ last_used_at: at }).where('workflow', '=', workflow).execute();
  }

  rename(workflow: string, to: string): Promise<void> {
    return this.db.transaction().execute(async (transaction) => {
      await transaction.deleteFrom('webhooks').where('workflow', '=', to).execute();
      await transaction.updateTable('webhooks').set({ workflow: to }).where('workflow', '=', workflow).execute();
    });
  }

  async delete(workflow: string): Promise<boolean> {
    const removal = this.db.deleteFrom('webhooks').where('workflow', '=', workflow);
    return (await removal.executeTakeFirst()).numDeletedRows > 0;
  }
}

function toWebhook({ workflow, body, last_used_at }: Tables['webhooks']): StoredWebhook {
  return { workflow, body, lastUsedAt: last_used_at ?? undefined };
}
