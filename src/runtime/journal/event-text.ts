import type { RunEvent } from '../../run/events.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Variables } from '../../values/scope.ts';
import { type SecretMark, sealJson, unsealJson } from '../../values/secrets.ts';

/** Fields that are never masked. Only the engine and the workflow's author write them, and folding needs them. */
const STRUCTURE = new Set(
  `type at node operation status phase outcome verdict before until target step goal heldBy approvals signal launch
  child via slot intoChild parentOperation wakeAt attemptId keeper home filesystem worker selector lane from to
  spend total runningTotal budget purpose base tree directory after commit approved branchState trace`.split(/\s+/),
);

/** The fields of a run's origin that may hold a secret. */
const ORIGIN_DATA = new Set(['params', 'variables', 'title']);

/** A shorter secret is not masked in keys: it is more likely part of a field's name, such as `values`. */
const SHORTEST_SECRET_IN_KEY = 10;

/** An event as it is stored: its secrets masked, and beside it which one stood where. */
export function eventText(event: RunEvent, secrets: Variables): string {
  if (secrets.size === 0) return JSON.stringify(event);
  const stored: JsonObject = JSON.parse(JSON.stringify(event));
  const holder = dataHolder(stored);
  const marks: Record<string, SecretMark[]> = {};
  for (const [field, value] of Object.entries(holder)) {
    if (holder === stored ? STRUCTURE.has(field) : !ORIGIN_DATA.has(field)) continue;
    const sealed = sealJson(value, secrets, SHORTEST_SECRET_IN_KEY);
    holder[field] = sealed.value;
    if (sealed.marks.length > 0) marks[field] = sealed.marks;
  }
  return JSON.stringify(Object.keys(marks).length > 0 ? { ...stored, secrets: marks } : stored);
}

/** The secrets that are not given stay masked. */
export function parseEvent(text: string, secrets: Variables): RunEvent {
  const event = JSON.parse(text);
  if (!event.secrets) return event;
  const { secrets: marks, ...stored } = event;
  const holder = dataHolder(stored);
  for (const [field, fieldMarks] of Object.entries<SecretMark[]>(marks)) {
    holder[field] = unsealJson(holder[field] ?? null, fieldMarks, secrets);
  }
  return stored;
}

function dataHolder(stored: JsonObject): JsonObject {
  return stored.type === 'run.created' ? (stored.origin as JsonObject) : stored;
}
