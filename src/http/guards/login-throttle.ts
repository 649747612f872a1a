import { Throttle } from '../../services/access/throttle.ts';
import { ApiError } from '../errors.ts';
import type { HttpContext } from '../route.ts';

const WINDOW_MS = 5 * 60_000;

/** Limits wrong guesses at a password, by the caller's address so that nobody elsewhere can lock a user out. */
export class LoginThrottle {
  private readonly byAccount = new Throttle(5, WINDOW_MS);
  private readonly byAddress = new Throttle(50, WINDOW_MS);

  /** Throws a 429, or counts a guess and returns how to say that it was right. */
  begin(c: HttpContext, username: string): () => void {
    const now = performance.now();
    const address = c.env.incoming.socket.remoteAddress ?? '';
    const account = `${address} ${username}`;
    const seconds = Math.ceil(
      Math.max(this.byAccount.waitMs(account, now), this.byAddress.waitMs(address, now)) / 1000,
    );
    if (seconds > 0) {
      c.header('Retry-After', String(seconds));
      throw new ApiError(429, 'rate_limited', `too many failed logins; try again in ${seconds} seconds`);
    }
    const counted = [this.byAccount.count(account, now), this.byAddress.count(address, now)];
    return (): void => {
      for (const takeBack of counted) takeBack();
    };
  }
}
