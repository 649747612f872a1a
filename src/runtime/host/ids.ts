import { closeSync, openSync, readSync } from 'node:fs';
import { systemClock } from '../../process/clock.ts';
import { digest } from '../../values/digest.ts';

const DIGITS = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const LENGTH = 22;

/** The most that one read of `/dev/urandom` is sure to give. */
const POOL_BYTES = 256;

let lastId = 0n;
let unusedBytes = Buffer.alloc(0);

/** A UUIDv7 in base 62, whose time only orders it. Those of one process sort in the order in which they were made. */
export function newId(): string {
  const random = BigInt(`0x${randomBytes(10).toString('hex')}`);
  const fresh =
    (BigInt(systemClock.now()) << 80n) |
    (7n << 76n) |
    (((random >> 64n) & 0xfffn) << 64n) |
    (2n << 62n) |
    (random & (2n ** 61n - 1n));
  lastId = fresh > lastId ? fresh : lastId + 1n;
  return base62(lastId);
}

/** The same id for the same parts. */
export function derivedId(...parts: readonly unknown[]): string {
  return base62(BigInt(`0x${hashOf(JSON.stringify(parts)).slice(0, 32)}`));
}

export function newAttemptId(): string {
  return randomBytes(3).toString('hex');
}

export function hashOf(text: string): string {
  return digest('sha256', text);
}

/** `node:crypto` takes longer to load than a short run's steps take to start. */
function randomBytes(count: number): Buffer {
  if (unusedBytes.length < count) {
    unusedBytes = Buffer.alloc(POOL_BYTES);
    const fd = openSync('/dev/urandom', 'r');
    readSync(fd, unusedBytes);
    closeSync(fd);
  }
  const bytes = unusedBytes.subarray(0, count);
  unusedBytes = unusedBytes.subarray(count);
  return bytes;
}

function base62(value: bigint): string {
  let text = '';
  for (let rest = value; rest > 0n; rest /= 62n) text = DIGITS[Number(rest % 62n)] + text;
  return text.padStart(LENGTH, '0');
}
