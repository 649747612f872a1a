import { Failure } from '../values/failure.ts';
import { isObject, type Json, type JsonObject } from '../values/json.ts';
import type { Variables } from '../values/scope.ts';
import { maskText } from '../values/secrets.ts';
import { readValues, type SendContext } from './channel-type.ts';
import { channelType } from './channels/table.ts';
import { type Notification, shorten } from './message.ts';
import type { Channel, NotificationSetup } from './setup.ts';

const ERROR_LENGTH = 400;
const SHORTEST_SECRET_PART = 8;

/** Sends one message. What it throws holds none of the channel's credentials, even if the receiver echoed them. */
export async function sendTo(
  channel: Channel,
  message: Notification,
  { setup, ...sending }: Omit<SendContext, 'smtp'> & { readonly setup: NotificationSetup },
): Promise<void> {
  if (channel.problem) throw new Failure(channel.problem);
  const type = channelType(channel.type);
  try {
    await type.send(readValues(type, channel.settings), message, { ...sending, smtp: () => mailServerOf(setup) });
  } catch (error) {
    const secrets = Object.entries(channel.settings).filter(([key]) => type.fields[key]?.isSecret);
    const masked = maskText(String((error as Error).message), partsOf(secrets.map(([, value]) => value)));
    throw Object.defineProperty(error, 'message', { value: shorten(masked.replace(/\s+/g, ' '), ERROR_LENGTH) });
  }
}

function mailServerOf({ smtp }: NotificationSetup): JsonObject {
  if (smtp?.problem) throw new Failure(`the mail server: ${smtp.problem}`);
  if (!smtp?.settings.host && !smtp?.settings.oauth) {
    throw new Failure('no mail server is set; add one in the notification settings');
  }
  return smtp.settings;
}

/** Each secret, and the pieces of it that a reply could quote alone: a URL's path, or the token after `Bearer`. */
function partsOf(secrets: readonly Json[]): Variables {
  const wholes = secrets.flatMap((secret) => (isObject(secret) ? Object.values(secret) : secret)).map(String);
  const pieces = wholes
    .flatMap((whole) => whole.replace(/^https?:\/\/(?:([^/@]*)@)?[^/?]*/, '$1').split(/[\s/?&=:]/))
    .filter((piece) => piece.length >= SHORTEST_SECRET_PART);
  return new Map([...wholes, ...pieces].map((text, index) => [String(index), text]));
}
