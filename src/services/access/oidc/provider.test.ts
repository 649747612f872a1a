import { expect, test } from 'vitest';
import { CLIENT, startProvider } from '../../../../test/support/oidc-provider.ts';
import { beginLogin, finishLogin } from './provider.ts';

const CALLBACK = 'https://runs.example.com/oidc-callback';
const host = new Map();

/** Logs in at a new provider, up to its redirect to the callback. */
async function answered(options = {}) {
  const { issuer } = await startProvider(CALLBACK, { a: { email: 'a@example.com' } }, options);
  const oidc = { issuer, clientId: CLIENT.client_id, clientSecret: CLIENT.client_secret, scopes: ['openid', 'email'] };
  let { url, challenge } = await beginLogin(oidc, host, CALLBACK);
  const cookies = [];
  while (url.origin === issuer) {
    if (url.pathname.startsWith('/interaction/')) url.search = 'as=a';
    const { headers } = await fetch(url, { redirect: 'manual', headers: { cookie: cookies.join('; ') } });
    cookies.unshift(...headers.getSetCookie().map((cookie) => cookie.split(';')[0]));
    url = new URL(headers.get('Location') ?? 'about:blank', issuer);
  }
  return (settings = {}, kept = {}) => finishLogin({ ...oidc, ...settings }, host, url, { ...challenge, ...kept });
}

test('a code works once, also where the secret must go in a header', async () => {
  const finish = await answered({ clientAuthMethods: ['client_secret_basic'] });
  expect(await finish()).toMatchObject({ idToken: { sub: 'a' }, userInfo: { email: 'a@example.com' } });
  await expect(finish()).rejects.toThrow('invalid_grant');
});

test.each([
  [{}, { state: 'other' }, '"state"'],
  [{}, { nonce: 'other' }, '"nonce"'],
  [{}, { verifier: 'o'.repeat(43) }, 'invalid_grant'],
  [{ clientSecret: 'other' }, {}, 'invalid_client'],
])('a login with %j and %j fails', async (settings, kept, message) => {
  await expect((await answered())(settings, kept)).rejects.toThrow(message);
});
