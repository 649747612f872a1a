import { createHash } from 'node:crypto';
import type { KeySpace, KeyValue } from '../../store/key-values.ts';
import { Failure } from '../../values/failure.ts';
import { canonicalJson, isObject, type Json } from '../../values/json.ts';
import type { Attempt } from '../action.ts';
import type { DiffInputs, GetInputs, KeyInputs, ListInputs, SetInputs, SpaceInputs } from './actions.ts';

export async function getState(inputs: GetInputs, attempt: Attempt): Promise<void> {
  const { key } = inputs;
  const space = spaceOf(inputs, attempt);
  const found = await attempt.keyValues.get(space, key);
  if (!found && inputs.required) throw new Failure(`dag state: not found: ${nameOf(space, key)}`);
  const result = found ? { ...versionOf(found), value: JSON.parse(found.value) } : { value: inputs.default };
  print(attempt, { operation: 'get', ...space, key, found: found !== undefined, ...result });
}

export async function setState(inputs: SetInputs, attempt: Attempt): Promise<void> {
  const space = spaceOf(inputs, attempt);
  const value = storedForm(inputs.value, attempt.mask);
  const { previous, present } = await update(space, inputs, attempt, (found) => {
    if (found && inputs.create_only) throw new Failure(`dag state: conflict: ${nameOf(space, inputs.key)} exists`);
    return value;
  });
  print(attempt, {
    operation: 'set',
    ...space,
    key: inputs.key,
    ...(present && versionOf(present)),
    created: !previous,
  });
}

export async function diffState(inputs: DiffInputs, attempt: Attempt): Promise<void> {
  const space = spaceOf(inputs, attempt);
  const value = storedForm(inputs.value, attempt.mask);
  const { previous, present } = await update(space, inputs, attempt, (found) =>
    inputs.update && found?.value !== value ? value : undefined,
  );
  print(attempt, {
    operation: 'diff',
    ...space,
    key: inputs.key,
    changed: previous?.value !== value,
    foundPrevious: previous !== undefined,
    current: JSON.parse(value),
    ...(previous && { previous: JSON.parse(previous.value), previousVersion: previous.version }),
    ...(present && versionOf(present)),
  });
}

export async function deleteState(inputs: KeyInputs, attempt: Attempt): Promise<void> {
  const space = spaceOf(inputs, attempt);
  const deleted = await attempt.keyValues.delete(space, inputs.key);
  print(attempt, { operation: 'delete', ...space, key: inputs.key, deleted });
}

export async function listState(inputs: ListInputs, attempt: Attempt): Promise<void> {
  const space = spaceOf(inputs, attempt);
  const entries = (await attempt.keyValues.list(space, inputs.prefix, inputs.limit)).map((entry) => ({
    ...space,
    key: entry.key,
    ...versionOf(entry),
    createdAt: new Date(entry.createdAt).toISOString(),
    updatedAt: new Date(entry.updatedAt).toISOString(),
    ...(inputs.include_values && { value: JSON.parse(entry.value) }),
  }));
  print(attempt, { operation: 'list', ...space, prefix: inputs.prefix, entries });
}

/** Stores what `decide` returns, if anything, by compare-and-swap. It is called again if another writer wins. */
async function update(
  space: KeySpace,
  { key, namespace = '', expected_version: expected }: SetInputs | DiffInputs,
  attempt: Attempt,
  decide: (found: KeyValue | undefined) => string | undefined,
): Promise<{ previous?: KeyValue; present?: KeyValue }> {
  // Masking a name would make different keys collide.
  if ([key, namespace].some((name) => attempt.mask(name) !== name)) {
    throw new Failure('a state key or namespace cannot hold a secret, because it is stored as it is');
  }
  for (;;) {
    attempt.signal.throwIfAborted();
    const previous = await attempt.keyValues.get(space, key);
    const version = previous?.version ?? 0;
    if (expected !== undefined && expected !== version) {
      throw new Failure(`dag state: conflict: ${nameOf(space, key)} is at version ${version}, not ${expected}`);
    }
    const value = decide(previous);
    if (value === undefined) return { previous, present: previous };
    const present = await attempt.keyValues.put(space, key, value, version);
    if (present) return { previous, present };
  }
}

function spaceOf({ scope, namespace }: SpaceInputs, attempt: Attempt): KeySpace {
  const defaults = { dag: attempt.run.name, root_dag: attempt.run.rootName, global: '_', custom: undefined };
  const chosen = namespace?.trim() || defaults[scope];
  if (!chosen) throw new Failure('with.namespace is required for custom scope');
  return { scope, namespace: chosen };
}

function nameOf({ scope, namespace }: KeySpace, key: string): string {
  return `key "${key}" of ${scope} namespace "${namespace}"`;
}

function print(attempt: Attempt, result: object): void {
  attempt.stdout(`${JSON.stringify(result)}\n`);
}

const MAX_BYTES = 1024 * 1024;

type Mask = (text: string) => string;

/** The JSON text under which a value is stored and compared. */
function storedForm(value: Json, mask: Mask): string {
  const text = canonicalJson(maskValue(value, mask));
  const bytes = Buffer.byteLength(text);
  if (bytes > MAX_BYTES) throw new Failure(`dag state: value too large: ${bytes} bytes, and the limit is 1 MiB`);
  return text;
}

function versionOf({ version, value }: KeyValue): { version: number; hash: string } {
  return { version, hash: createHash('sha256').update(value).digest('hex') };
}

/** Masks piece by piece, because masking the JSON text could break its syntax. */
function maskValue(value: Json, mask: Mask): Json {
  if (Array.isArray(value)) return value.map((item) => maskValue(item, mask));
  if (isObject(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [mask(key), maskValue(item, mask)]));
  }
  return typeof value === 'string' ? mask(value) : value;
}
