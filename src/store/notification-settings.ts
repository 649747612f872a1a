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
export interface NotificationSettings {
  list(): Promise<StoredSetting[]>;
  /** `events`: those that rules ask for, and that commits must keep from now on. */
  put(setting: StoredSetting, events?: readonly NoticeEvent[]): Promise<void>;
  delete(kind: SettingKind, id: string): Promise<void>;
}

export function sqlNotificationSettings(db: Database): NotificationSettings {
  return {
    list: (): Promise<StoredSetting[]> =>
      db.selectFrom('notification_settings').select(['kind', 'id', 'body']).orderBy('id').execute(),

    async put({ kind, id, body }, events = []): Promise<void> {
      const content = { body, events: events.join(' ') };
      await db
        .insertInto('notification_settings')
        .values({ kind, id, ...content })
        .onConflict((conflict) => conflict.columns(['kind', 'id']).doUpdateSet(content))
        .execute();
    },

    async delete(kind, id): Promise<void> {
      await db.deleteFrom('notification_settings').where('kind', '=', kind).where('id', '=', id).execute();
    },
  };
}
