import { auth as basicCredentials } from 'hono/utils/basic-auth';
import { type FoundMark, marksFrom } from '../../process/mark.ts';
import { peerProcesses } from '../../process/socket-peer.ts';
import { isSameSecret } from '../../services/access/hashes.ts';
import { callerOf } from '../../services/access/logins.ts';
import { type Caller, denialReason, type Need, type Surface } from '../../services/access/roles.ts';
import { ApiError } from '../errors.ts';
import type { Api, HttpContext } from '../route.ts';
import { sessionCookie } from './cookie.ts';

const ANONYMOUS: Caller = { name: 'anonymous', id: 'none', role: 'admin' };

/** Who is calling, if they may do this. It throws a 401 or a 403. */
export async function authorise(api: Api, c: HttpContext, need: Need, surface: Surface = 'rest_api'): Promise<Caller> {
  const caller = await authenticate(api, c, surface);
  const reason = denialReason(api.settings, caller, need);
  if (reason) throw new ApiError(403, 'forbidden', reason);
  const marks = async (): Promise<FoundMark[]> =>
    (await peerProcesses(c.env.incoming.socket)).flatMap((pid) => marksFrom(pid));
  return { ...caller, marks };
}

export function bearerToken(c: HttpContext): string | undefined {
  return /^Bearer +(\S+)$/i.exec(c.req.header('Authorization') ?? '')?.[1];
}

async function authenticate(api: Api, c: HttpContext, surface: Surface): Promise<Caller> {
  if (api.settings.authMode === 'none') return ANONYMOUS;
  if (api.settings.authMode === 'basic') return basicCaller(api, c);
  const token = bearerToken(c) ?? sessionCookie(api, c);
  const caller = token === undefined ? undefined : await callerOf(api.engine, token, surface);
  if (caller) return caller;
  c.header('WWW-Authenticate', 'Bearer realm="Reprise"');
  if (token) throw new ApiError(401, 'auth.token_invalid', 'this key or login is wrong, expired or revoked');
  throw new ApiError(401, 'unauthorized', 'log in, or send a key from `reprise keys create` as a bearer token');
}

function basicCaller({ settings: { basic }, loginThrottle }: Api, c: HttpContext): Caller {
  const given = basicCredentials(c.req.raw);
  if (given) {
    const wasRight = loginThrottle.begin(c, given.username);
    if (isSameSecret(`${given.username}:${given.password}`, `${basic.username}:${basic.password}`)) {
      wasRight();
      return { name: given.username, id: `basic:${given.username}`, role: 'admin' };
    }
  }
  c.header('WWW-Authenticate', 'Basic realm="Reprise", charset="UTF-8"');
  throw new ApiError(401, 'unauthorized', 'the username or password is missing or wrong');
}
