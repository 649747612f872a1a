import type { RunEvent } from '../../run/events.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Variables } from '../../values/scope.ts';
import { type SecretMark, sealJson, unsealJson } from '../../values/secrets.ts';

/** What only the engine and the workflow's author write. A fold needs these whole, even with no secret at hand. */
const STRUCTURE = new Set(
  'type at node operation status phase outcome verdict before until target step goal child slot intoChild attemptId keeper home filesystem worker lane from to signal launch spend total runningTotal budget'.split(
    ' ',
  ),
);

/** A shorter one is far more likely to be part of a field's own name, such as `values`, and masking that would hide the field. */
const SHORTEST_SECRET_IN_KEY = 10;

/** An event as it is stored: its secrets masked, and beside it which one stood where. */
export function eventText(event: RunEvent, secrets: Variables): string {
  if (secrets.size === 0) return JSON.stringify(event);
  const stored: JsonObject = JSON.parse(JSON.stringify(event));
  const holder = dataHolder(stored);
  const marks: Record<string, SecretMark[]> = {};
  for (const [field, value] of Object.entries(holder)) {
    if (holder === stored ? STRUCTURE.has(field) : field !== 'params' && field !== 'variables') continue;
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
