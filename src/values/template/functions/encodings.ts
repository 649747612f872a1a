import { digest } from '../../digest.ts';
import { Failure, messageOf } from '../../failure.ts';
import type { Json } from '../../json.ts';
import { formatJson } from '../format.ts';
import { fromBytes, toBytes, valueFromJson } from '../value.ts';
import { anything, type FunctionTable, fixed, type TemplateFunction, text } from './signature.ts';

interface Base {
  readonly alphabet: string;
  readonly bits: number;
  /** The encoded length is padded to a multiple of this. */
  readonly group: number;
}

const BASE64: Base = {
  alphabet: 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/',
  bits: 6,
  group: 4,
};
const BASE32: Base = { alphabet: 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567', bits: 5, group: 8 };

export function encodingFunctions(): FunctionTable {
  return {
    toJson: fixed([anything], ([value], budget) => formatJson(value, budget)),
    toRawJson: fixed([anything], ([value], budget) => formatJson(value, budget, { raw: true })),
    toPrettyJson: fixed([anything], ([value], budget) => formatJson(value, budget, { pretty: true })),
    fromJson: jsonReader(() => null),
    mustFromJson: jsonReader((reason) => {
      throw new Failure(`invalid JSON: ${reason}`);
    }),
    b64enc: fixed([text], ([value]) => encode(value, BASE64)),
    b64dec: fixed([text], ([value]) => decode(value, BASE64)),
    b32enc: fixed([text], ([value]) => encode(value, BASE32)),
    b32dec: fixed([text], ([value]) => decode(value, BASE32)),
    sha1sum: fixed([text], ([value]) => digest('sha1', value)),
    sha256sum: fixed([text], ([value]) => digest('sha256', value)),
    adler32sum: fixed([text], ([value]) => String(adler32(toBytes(value)))),
  };
}

function jsonReader(whenInvalid: (reason: string) => Json): TemplateFunction {
  const parse = (value: string): Json => {
    try {
      return JSON.parse(value);
    } catch (error) {
      return whenInvalid(messageOf(error));
    }
  };
  return fixed([text], ([value], budget) => {
    budget.spend(value.length / 4);
    return valueFromJson(parse(value));
  });
}

/** The same bits in groups of another size. Those left over are dropped, or with `pads` filled up with zeros. */
function regroup(groups: Uint8Array, from: number, to: number, pads: boolean): Uint8Array {
  const regrouped = new Uint8Array((pads ? Math.ceil : Math.floor)((groups.length * from) / to));
  let read = 0;
  let pending = 0;
  let pendingBits = 0;
  return regrouped.map(() => {
    for (; pendingBits < to; pendingBits += from) pending = (pending << from) | (groups[read++] ?? 0);
    pendingBits -= to;
    return (pending >> pendingBits) & ((1 << to) - 1);
  });
}

function encode(value: string, { alphabet, bits, group }: Base): string {
  const encoded = fromBytes(regroup(toBytes(value), 8, bits, true).map((digit) => alphabet.charCodeAt(digit)));
  return encoded.padEnd(Math.ceil(encoded.length / group) * group, '=');
}

function decode(value: string, { alphabet, bits, group }: Base): string {
  const padded = value.replace(/[\r\n]/g, '');
  const digits = toBytes(padded.replace(/={1,6}$/, '')).map((code) => alphabet.indexOf(String.fromCharCode(code)));
  if (padded.length % group !== 0 || digits.includes(0xff)) throw new Failure(`illegal base${alphabet.length} data`);
  return fromBytes(regroup(digits, bits, 8, false));
}

function adler32(bytes: Uint8Array): number {
  let low = 1;
  let high = 0;
  for (const byte of bytes) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return high * 65536 + low;
}
