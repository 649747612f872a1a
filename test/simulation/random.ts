import { createHash } from 'node:crypto';

/** Marsaglia's xorshift128. The same parts give the same numbers. */
export class Random {
  constructor(...parts) {
    const digest = createHash('md5').update(parts.join(' ')).digest();
    this.state = [0, 4, 8, 12].map((at) => digest.readInt32LE(at));
  }

  fraction() {
    const [x, y, z, w] = this.state;
    const t = x ^ (x << 11);
    this.state = [y, z, w, w ^ (w >>> 19) ^ t ^ (t >>> 8)];
    return (this.state[3] >>> 0) / 2 ** 32;
  }

  below(limit) {
    return Math.floor(this.fraction() * limit);
  }

  chance(probability) {
    return this.fraction() < probability;
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  maybe(probability, value) {
    return this.chance(probability) ? value : undefined;
  }
}
