import { createHash } from 'node:crypto';
import type { KeyValue } from '../../store/key-values.ts';
import { Failure } from '../../values/failure.ts';
import { isObject, type Json } from '../../values/json.ts';
import { canonicalJson } from '../../values/json-text.ts';

const MAX_BYTES = 1024 * 1024;

type Mask = (text: string) => string;

/** The JSON text under which a value is stored and compared. */
export function storedForm(value: Json, mask: Mask): string {
  const text = canonicalJson(maskValue(value, mask));
  const bytes = Buffer.byteLength(text);
  if (bytes > MAX_BYTES) throw new Failure(`dag state: value too large: ${bytes} bytes, and the limit is 1 MiB`);
  return text;
}

export function versionOf({ version, value }: KeyValue): { version: number; hash: string } {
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
