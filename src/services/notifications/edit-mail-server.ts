import type { Engine } from '../../runtime/context/engine.ts';
import { Refusal } from '../../values/failure.ts';
import { type JsonObject, objectIn } from '../../values/json.ts';
import { OAUTH_KEYS } from '../../workflow/shapes/services.ts';
import { withoutBlanks } from './edit-channels.ts';
import { retryDeliveries } from './health.ts';
import { readSetup, storedSetup } from './read-setup.ts';

/** Sets or removes the mail server of the email channels. A secret that is left out is kept, for the same account. */
export async function saveMailServer(engine: Engine, given: JsonObject | undefined): Promise<void> {
  const { smtp } = await readSetup(engine);
  if (smtp?.source === 'config')
    throw new Refusal('conflict', 'the mail server is set in config.yaml; change it there');
  if (!given) return engine.store.notificationSettings.delete('smtp', '');
  const before = smtp?.settings ?? {};
  await storedSetup(engine).putMailServer(given.oauth ? withOauth(given, before) : withPassword(given, before));
  await retryDeliveries(engine);
}

function withPassword(given: JsonObject, before: JsonObject): JsonObject {
  if (!given.host) throw new Refusal('invalid', 'smtp.host is required');
  if (given.password !== undefined || !given.username || !before.password) return withoutBlanks(given);
  if (['host', 'port', 'username'].some((key) => String(given[key] ?? '') !== String(before[key] ?? ''))) {
    throw new Refusal('invalid', 'the server or the account has changed, so give smtp.password again');
  }
  return withoutBlanks({ ...given, password: before.password });
}

function withOauth(given: JsonObject, before: JsonObject): JsonObject {
  if (!given.username) throw new Refusal('invalid', 'smtp.username is required with oauth');
  if (given.password) throw new Refusal('invalid', 'smtp.password and smtp.oauth are mutually exclusive');
  const [now, earlier] = [objectIn(given.oauth), objectIn(before.oauth)];
  const oauth = withoutBlanks({ ...(now.provider === earlier.provider && earlier), ...now });
  const missing = OAUTH_KEYS[String(oauth.provider)]?.find((key) => !oauth[key]);
  if (missing) throw new Refusal('invalid', `smtp.oauth.${missing} is required for provider ${oauth.provider}`);
  return withoutBlanks({ ...given, oauth });
}
