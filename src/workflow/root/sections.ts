import type { JsonObject } from '../../values/json.ts';
import { parseDuration } from '../../values/time.ts';
import type { ActionCatalog } from '../action-spec.ts';
import { sectionsOf } from '../shapes/root.ts';
import { OAUTH_KEYS, serviceKeys } from '../shapes/services.ts';
import type { Field } from '../source/field.ts';
import { loadBackoff } from '../steps/policies.ts';
import type { RunRetryPolicy } from '../workflow.ts';
import { checkSchedule, isSingleEntry } from './schedule.ts';

/** Checks the root keys that an action or a service owns, and gives them as written. */
export function loadSections(root: Field, catalog: ActionCatalog): JsonObject {
  const owned = sectionsOf(catalog);
  for (const [key, section] of owned) {
    const field = root.get(key);
    field?.tryOrReport(() => section.check(field.value ?? null, field, root.object), 'error');
  }
  checkSchedule(root);
  checkOauth(root.at('smtp'));
  checkOtel(root.at('otel'));
  for (const header of root.at('webhook', 'forward_headers').items()) {
    if (header.text.trim().toLowerCase() === 'authorization')
      header.error('the Authorization header cannot be forwarded');
  }
  const sections = Object.fromEntries(
    Object.entries(root.object).filter(([key]) => owned.has(key) || Object.hasOwn(serviceKeys, key)),
  );
  // Wrap a single entry in a list, so that readers can assume that a map holds `start`, `stop` and `restart`.
  return isSingleEntry(root.at('schedule')) ? { ...sections, schedule: [root.at('schedule').object] } : sections;
}

export function loadRunRetry(field: Field | undefined): RunRetryPolicy | undefined {
  if (!field) return undefined;
  const policy = {
    limit: Number(field.at('limit').value),
    intervalSec: Number(field.at('interval_sec').value ?? 60),
    backoff: loadBackoff(field),
    maxIntervalSec: Number(field.at('max_interval_sec').value ?? 3600),
  };
  return policy.limit > 0 ? policy : undefined;
}

function checkOauth(smtp: Field): void {
  const oauth = smtp.get('oauth');
  if (!oauth) return;
  if (!smtp.trimmed('username')) smtp.at('username').error('smtp.username is required with oauth');
  if (smtp.trimmed('password')) smtp.at('password').error('smtp.password and smtp.oauth are mutually exclusive');
  const provider = oauth.at('provider').text;
  for (const key of (OAUTH_KEYS[provider] ?? []).filter((needed) => !oauth.trimmed(needed))) {
    oauth.at(key).error(`smtp.oauth.${key} is required for provider ${provider}`);
  }
}

function checkOtel(otel: Field): void {
  const timeout = otel.get('timeout');
  if (timeout && (parseDuration(timeout.text) ?? 0) <= 0) timeout.error('otel.timeout must be a duration such as 30s');
  for (const [name, header] of otel.at('headers').entries())
    if (!/^[\w.-]+$/.test(name)) header.error(`"${name}" is not the name of a header`);
}
