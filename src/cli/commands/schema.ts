import { catalog } from '../../actions/catalog.ts';
import { configSchema } from '../../settings/config-schema.ts';
import { testFileSchema } from '../../testing/shape.ts';
import { Failure } from '../../values/failure.ts';
import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { workflowSchema } from '../../workflow/json-schema.ts';
import type { Invocation } from '../invocation.ts';
import { printJson } from '../print/output.ts';

const SCHEMAS = new Map<string, () => JsonObject>([
  ['dag', (): JsonObject => workflowSchema(catalog)],
  ['config', (): JsonObject => configSchema],
  ['test', testFileSchema],
]);

export async function schema({ line }: Invocation): Promise<void> {
  const [which, path] = line.args;
  const root = SCHEMAS.get(which ?? '')?.();
  if (!root) throw new Failure(`unknown schema "${which}"; the schemas are dag, config and test`);
  let part: Json | undefined = root;
  for (const segment of path ? path.split('.') : []) {
    part = propertyOf(part, segment, root, new Set()) ?? member(part, segment);
    if (part === undefined) throw new Failure(`path "${path}" not found in the ${which} schema`);
  }
  printJson(referredTo(part, root) ?? part);
}

/** Looks in the schema's own properties, then inside its items and alternatives. */
function propertyOf(part: Json | undefined, name: string, root: JsonObject, seen: Set<Json>): Json | undefined {
  if (part === undefined || !isObject(part) || seen.has(part)) return undefined;
  seen.add(part);
  let found = member(part.properties, name);
  const inner = ['items', 'anyOf', 'oneOf', 'then', 'else'].flatMap((key) => part[key] ?? []);
  for (const each of [referredTo(part, root), ...inner]) found ??= propertyOf(each, name, root, seen);
  return found;
}

function referredTo(part: Json, root: JsonObject): Json | undefined {
  const reference = member(part, '$ref');
  return typeof reference === 'string' ? reference.split('/').slice(1).reduce(member, root) : undefined;
}

function member(part: Json | undefined, key: string): Json | undefined {
  return part !== undefined && isObject(part) && Object.hasOwn(part, key) ? part[key] : undefined;
}
