import {
  authStatus,
  linkLogin,
  me,
  passwordLogin,
  type Session,
  session,
  setupRequest,
  type User,
} from '../../api/schemas/access.ts';
import { pageOfLink } from '../../services/access/keys.ts';
import { type Login, logInWithLink, logInWithPassword, logOut, setUp } from '../../services/access/logins.ts';
import { type Caller, denialReason } from '../../services/access/roles.ts';
import { listUsers } from '../../services/access/users.ts';
import { Refusal } from '../../values/failure.ts';
import { timeText } from '../../values/time.ts';
import { ApiError } from '../errors.ts';
import { bearerToken } from '../guards/caller.ts';
import { clearSessionCookie, sessionCookie, setSessionCookie } from '../guards/cookie.ts';
import { oidcStatus } from '../oidc.ts';
import { type Call, READ, RUN, route, WRITE } from '../route.ts';

const login = { needs: 'public', response: session } as const;

export const accessRoutes = [
  route(
    'GET /auth/status',
    { summary: 'The ways to log in', needs: 'public', response: authStatus },
    async ({ api, engine, c }) => ({
      mode: api.settings.authMode,
      hasUsers: (await listUsers(engine)).some(({ identity }) => !identity),
      oidc: oidcStatus(api, c),
    }),
  ),

  route(
    'GET /auth/me',
    { summary: 'Who is calling, and what they may do', needs: READ, response: me },
    async ({ api, caller }) => ({
      user: userView(caller),
      mode: api.settings.authMode,
      can: { run: !denialReason(api.settings, caller, RUN), write: !denialReason(api.settings, caller, WRITE) },
      version: api.version,
      shared: api.engine.cluster !== undefined,
    }),
  ),

  route('POST /auth/login', { summary: 'Log in with a password', ...login, body: passwordLogin }, async (call) => {
    const wasRight = call.api.loginThrottle.begin(call.c, call.body.username);
    const opened = await logInWithPassword(call.engine, call.body, lifetimeOf(call));
    if (!opened) throw new ApiError(401, 'unauthorized', 'invalid username or password');
    wasRight();
    return handOver(call, opened);
  }),

  route('POST /auth/link', { summary: 'Log in with a one-time link', ...login, body: linkLogin }, async (call) => {
    const opened = await logInWithLink(call.engine, call.body.token, lifetimeOf(call));
    if (opened) return { ...handOver(call, opened), page: pageOfLink(call.body.token) };
    const advice = 'make another with `reprise keys link`';
    throw new ApiError(401, 'auth.token_invalid', `this login link has been used or has expired; ${advice}`);
  }),

  route('POST /auth/setup', { summary: 'Create the first admin', ...login, body: setupRequest }, async (call) => {
    const token = call.body.token ?? bearerToken(call.c) ?? '';
    const opened = await setUp(call.engine, { ...call.body, token }, lifetimeOf(call));
    if (opened) return handOver(call, opened);
    throw new Refusal('forbidden', 'setup needs the one-time token of the login link that the server printed');
  }),

  route(
    'POST /auth/logout',
    { summary: 'End this login', needs: 'public', status: 204 },
    async ({ api, engine, c }) => {
      await logOut(engine, bearerToken(c) ?? sessionCookie(api, c) ?? '');
      clearSessionCookie(api, c);
    },
  ),
];

/** How long a login lasts, in the one mode that has logins. */
function lifetimeOf({ api: { settings } }: Call): number {
  if (settings.authMode === 'builtin') return settings.sessionMs;
  throw new ApiError(401, 'unauthorized', `this server has no logins: its auth.mode is "${settings.authMode}"`);
}

function handOver({ api, c }: Call, opened: Login): Session {
  setSessionCookie(api, c, opened);
  return { token: opened.token, expiresAt: timeText(opened.expiresAt), user: userView(opened.caller) };
}

function userView({ id, name, role }: Caller): User {
  return { id, username: name, role };
}
