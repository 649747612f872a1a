import type { Settings } from '../settings/settings.ts';
import { decrypt, encrypt } from '../store/cipher.ts';
import type { NotificationSettings, StoredSetting } from '../store/notification-settings.ts';
import { messageOf } from '../values/failure.ts';
import type { JsonObject } from '../values/json.ts';
import { channelType } from './channels/table.ts';
import { activeRoutes, type RuleSet } from './rules.ts';
import type { Channel, NotificationSetup } from './setup.ts';

/** Settings as stored. Only the secret ones are encrypted, so that losing the key loses only credentials. */
interface Sealed {
  readonly open: JsonObject;
  readonly encrypted: string;
}

const SMTP_SECRETS = ['password', 'oauth'];

/** The channels, rules and mail server in the store. */
export class StoredSetup {
  constructor(
    private readonly table: NotificationSettings,
    private readonly settings: Settings,
  ) {}

  async read(): Promise<NotificationSetup> {
    const rows = await this.table.list();
    const ofKind = (kind: StoredSetting['kind']): StoredSetting[] => rows.filter((row) => row.kind === kind);
    const [smtp] = ofKind('smtp');
    return {
      channels: ofKind('channel').map(({ id, body }) => {
        const { name, type, enabled, ...sealed } = JSON.parse(body);
        return { id, name, type, enabled, source: 'api', ...this.unseal(sealed) };
      }),
      rules: ofKind('rules').map(({ id, body }) => ({ ...JSON.parse(body), scope: id, source: 'api' })),
      smtp: smtp && { source: 'api', ...this.unseal(JSON.parse(smtp.body)) },
      problems: [],
    };
  }

  putChannel({ id, name, type, enabled, settings }: Channel): Promise<void> {
    const secrets = Object.entries(channelType(type).fields).flatMap(([key, { isSecret }]) => (isSecret ? key : []));
    const body = JSON.stringify({ name, type, enabled, ...this.seal(settings, secrets) });
    return this.table.put({ kind: 'channel', id, body });
  }

  putRules(set: RuleSet): Promise<void> {
    const { scope, enabled, inheritGlobal, routes } = set;
    const events = new Set(activeRoutes(set).flatMap((route) => route.events));
    const body = JSON.stringify({ enabled, inheritGlobal, routes });
    return this.table.put({ kind: 'rules', id: scope, body }, [...events]);
  }

  putMailServer(settings: JsonObject): Promise<void> {
    return this.table.put({ kind: 'smtp', id: '', body: JSON.stringify(this.seal(settings, SMTP_SECRETS)) });
  }

  private seal(settings: JsonObject, secrets: readonly string[]): Sealed {
    const part = (isSecret: boolean): JsonObject =>
      Object.fromEntries(Object.entries(settings).filter(([key]) => secrets.includes(key) === isSecret));
    return { open: part(false), encrypted: encrypt(this.settings, JSON.stringify(part(true))) };
  }

  private unseal({ open, encrypted }: Sealed): Pick<Channel, 'settings' | 'problem'> {
    try {
      return { settings: { ...open, ...JSON.parse(decrypt(this.settings, encrypted)) } };
    } catch (error) {
      return { settings: open, problem: messageOf(error) };
    }
  }
}
