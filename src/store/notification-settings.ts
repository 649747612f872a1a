import type { NoticeEvent } from '../run/notice.ts';
import type { Database } from './tables.ts';

export type SettingKind = 'channel' | 'rules' | 'smtp';

export interface StoredSetting {
  readonly kind: SettingKind;
  readonly id: string;
  /** JSON, with its credentials encrypted. */
  readonly body: string;
}

/** The channels, rules and mail server that were set through the API. */
export class NotificationSettings {
  constructor(private readonly db: Database) {}

  list(): Promise<StoredSetting[]> {
    return this.db.selectFrom('notification_settings').select(['kind', 'id', 'body']).orderBy('id').execute();
  }

  /** `events` are the events that the rules ask for. Commits put only those in the outbox. */
  async put({ kind, id, body }: StoredSetting, events: readonly NoticeEvent[] = []): Promise<void> {
    const content = { body, events: events.join(' ') };
    await this.db
      .insertInto('notification_settings')
      .values({ kind, id, ...content })
      .onConflict((conflict) => conflict.columns(['kind', 'id']).doUpdateSet(content))
      .execute();
  }

  async delete(kind: SettingKind, id: string): Promise<void> {
    await this.db.deleteFrom('notification_settings').where('kind', '=', kind).where('id', '=', id).execute();
  }
}
