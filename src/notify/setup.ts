import type { JsonObject } from '../values/json.ts';
import type { RuleSet } from './rules.ts';

export interface Channel {
  readonly id: string;
  readonly name: string;
  readonly type: string;
  readonly enabled: boolean;
  readonly source: 'api' | 'config';
  /** With its secrets in the clear. */
  readonly settings: JsonObject;
  /** Why it cannot send. Its messages wait until that is fixed. */
  readonly problem?: string;
}

export interface MailServer {
  readonly source: 'api' | 'config';
  /** As in a workflow's `smtp`, with `from`, and with its secrets in the clear. */
  readonly settings: JsonObject;
  readonly problem?: string;
}

/** The notification settings: channels, routing rules and the mail server. */
export interface NotificationSetup {
  readonly channels: readonly Channel[];
  readonly rules: readonly RuleSet[];
  readonly smtp?: MailServer;
  /** What had to be left out, and why. */
  readonly problems: readonly string[];
}

/** Adds the channels and rules of `config.yaml` to the stored ones. Its mail server overrides the stored one. */
export function mergeSetups(stored: NotificationSetup, config: NotificationSetup): NotificationSetup {
  return {
    channels: [...config.channels, ...stored.channels],
    rules: [...config.rules, ...stored.rules],
    smtp: config.smtp ?? stored.smtp,
    problems: [...config.problems, ...stored.problems],
  };
}

/** `webhook_url` for `webhookUrl`, in the keys of one level. */
export function snakeKeys(object: JsonObject): JsonObject {
  return renameKeys(object, (key) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));
}

export function camelKeys(object: JsonObject): JsonObject {
  return renameKeys(object, (key) => key.replace(/(?<=[a-z])_([a-z])/g, (_, letter: string) => letter.toUpperCase()));
}

function renameKeys(object: JsonObject, rename: (key: string) => string): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [rename(key), value]));
}
