import { Failure } from './failure.ts';
import { isObject, type Json } from './json.ts';
import { textOf } from './json-text.ts';
import type { Variables } from './scope.ts';
import { seal } from './secrets.ts';

/** Items are stored and shown, and the parts of a secret could not be masked in them. */
export function refuseSplitSecrets(text: string, items: readonly Json[], secrets: Variables): void {
  const namesIn = (each: string): string[] => seal(each, secrets).spans.map(({ secret }) => secret);
  const written = namesIn(text);
  if (written.length === 0) return;
  const whole = namesIn(items.flatMap(textsOf).join('\0'));
  const count = (names: string[], name: string): number => names.filter((each) => each === name).length;
  const split = [...new Set(written)].find((name) => count(whole, name) < count(written, name));
  if (split === undefined) return;
  throw new Failure(
    `the list of items would split the secret ${split} into parts that cannot be masked; make it one item, as in ["\${${split}}"]`,
  );
}

function textsOf(value: Json): string[] {
  if (Array.isArray(value)) return value.flatMap(textsOf);
  return isObject(value) ? Object.entries(value).flatMap(textsOf) : [textOf(value)];
}
