import type { Json } from '../../values/json.ts';
import { LIMITS } from '../limits.ts';

interface Extent {
  /** Roughly the characters that the value would take if written out in full. */
  readonly size: number;
  readonly depth: number;
}

const SIZE_OF_A_VALUE = 8;
const ENDLESS: Extent = { size: 0, depth: Number.POSITIVE_INFINITY };

/** Measures a value without expanding its aliases, which may be shared or circular. */
export function measure(value: Json, known = new Map<object, Extent>(), level = 0): Extent {
  if (typeof value !== 'object' || value === null) {
    return { size: SIZE_OF_A_VALUE + (typeof value === 'string' ? value.length : 0), depth: 0 };
  }
  const earlier = known.get(value);
  if (earlier) return earlier;
  if (level > LIMITS.nesting.max) return ENDLESS;
  known.set(value, ENDLESS);
  let size = SIZE_OF_A_VALUE;
  let depth = 1;
  for (const [key, part] of Object.entries(value)) {
    const extent = measure(part, known, level + 1);
    size += key.length + extent.size;
    depth = Math.max(depth, extent.depth + 1);
  }
  known.set(value, { size, depth });
  return { size, depth };
}
