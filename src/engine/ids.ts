import { closeSync, openSync, readSync } from 'node:fs';
import { digest } from '../values/digest.ts';

const DIGITS = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const LENGTH = 22;

let lastId = 0n;

/** A UUIDv7 in base 62. Those of one process sort in the order in which they were made. */
export function newId(): string {
  const random = BigInt(`0x${randomBytes(10).toString('hex')}`);
  const fresh =
    (BigInt(Date.now()) << 80n) |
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
  const bytes = Buffer.alloc(count);
  const fd = openSync('/dev/urandom', 'r');
  readSync(fd, bytes);
  closeSync(fd);
  return bytes;
}

function base62(value: bigint): string {
  let text = '';
  for (let rest = value; rest > 0n; rest /= 62n) text = DIGITS[Number(rest % 62n)] + text;
  return text.padStart(LENGTH, '0');
}
