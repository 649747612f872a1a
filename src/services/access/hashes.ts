import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { hashOf } from '../../runtime/host/ids.ts';

/** One of OWASP's settings for scrypt: 32 MiB. A hash names its own, so these can be raised. */
const COST = { N: 2 ** 15, r: 8, p: 3 };

/** Takes the same time wherever the texts differ, and whatever their lengths. */
export function isSameSecret(a: string, b: string): boolean {
  return timingSafeEqual(Buffer.from(hashOf(a)), Buffer.from(hashOf(b)));
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString('hex');
  return ['scrypt', COST.N, COST.r, COST.p, salt, await derive(password, salt, COST)].join(':');
}

/** With no hash it does the same work, so that the time taken does not say which users exist. */
export async function matchesPassword(password: string, hash: string | undefined): Promise<boolean> {
  const [, N = COST.N, r = COST.r, p = COST.p, salt = '', key = ''] = hash?.split(':') ?? [];
  return isSameSecret(await derive(password, salt, { N: Number(N), r: Number(r), p: Number(p) }), key);
}

function derive(password: string, salt: string, cost: typeof COST): Promise<string> {
  return new Promise((resolve, reject) => {
    // Keyboards differ in how they compose an accented letter.
    scrypt(password.normalize('NFKC'), salt, 32, { ...cost, maxmem: 256 * cost.N * cost.r }, (error, key) =>
      error ? reject(error) : resolve(key.toString('hex')),
    );
  });
}
