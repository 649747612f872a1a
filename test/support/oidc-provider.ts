import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { onTestFinished } from 'vitest';

export const CLIENT = { client_id: 'reprise', client_secret: 'a secret+with/odd=characters' };

/** Listens on a free port until the test ends, and returns the URL. */
export async function listenOn(host, handle) {
  const server = createServer(handle).listen(0, host);
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://${host}:${server.address().port}`;
}

/**
 * A real provider that knows `people`, a map of subject to claims. Its login page has a link for each, and one that
 * denies with `denial`. It is on `localhost`, which to a browser is another site than 127.0.0.1.
 */
export async function startProvider(redirectUri, people, { denial = '', ...configuration } = {}) {
  const control = { isDown: false };
  control.issuer = await listenOn('localhost', (request, response) => {
    if (control.isDown) return request.socket.destroy();
    return request.url.startsWith('/interaction/') ? interact(request, response) : answer(request, response);
  });
  const provider = new Provider(control.issuer, {
    clients: [{ ...CLIENT, redirect_uris: [redirectUri] }],
    claims: { email: ['email', 'email_verified'], profile: ['groups'] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
    ...configuration,
  });
  const answer = provider.callback();

  async function interact(request, response) {
    const accountId = new URL(request.url, control.issuer).searchParams.get('as');
    if (!accountId) {
      const links = [...Object.keys(people), 'deny'].map((name) => `<p><a href="?as=${name}">${name}</a>`);
      return response.setHeader('Content-Type', 'text/html').end(links.join(''));
    }
    if (accountId === 'deny') {
      return provider.interactionFinished(request, response, { error: 'access_denied', error_description: denial });
    }
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope('openid email profile');
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  }
  return control;
}
