import * as client from 'openid-client';
import { fetch } from 'undici';
import { proxiedBy } from '../../../process/proxy-dispatcher.ts';
import type { OidcSettings } from '../../../settings/oidc-settings.ts';
import { Failure, messageOf, Refusal } from '../../../values/failure.ts';
import type { JsonObject } from '../../../values/json.ts';
import type { Variables } from '../../../values/scope.ts';
import type { Claims } from './admission.ts';

/** What ties the provider's answer to the browser that asked. */
export interface Challenge {
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
}

const TIMEOUT_SECONDS = 10;
const MAX_REASON = 300;

/** Starts the code flow: where to send the browser, and what it must bring back. */
export function beginLogin(
  oidc: OidcSettings,
  host: Variables,
  redirectUri: string,
): Promise<{ url: URL; challenge: Challenge }> {
  return withProvider(oidc, host, async (provider) => {
    const [state, nonce, verifier] = [client.randomState(), client.randomNonce(), client.randomPKCECodeVerifier()];
    const url = client.buildAuthorizationUrl(provider, {
      redirect_uri: redirectUri,
      scope: oidc.scopes.join(' '),
      state,
      nonce,
      code_challenge: await client.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
    });
    return { url, challenge: { state, nonce, verifier } };
  });
}

/** Trades the code in the callback's URL for the person's claims. The provider's tokens are not kept. */
export function finishLogin(oidc: OidcSettings, host: Variables, callback: URL, challenge: Challenge): Promise<Claims> {
  return withProvider(oidc, host, async (provider) => {
    const tokens = await client.authorizationCodeGrant(provider, callback, {
      expectedState: challenge.state,
      expectedNonce: challenge.nonce,
      pkceCodeVerifier: challenge.verifier,
    });
    const idToken = tokens.claims();
    if (!idToken) throw new Error('it sent no ID token');
    const hasUserInfo = provider.serverMetadata().userinfo_endpoint !== undefined;
    const userInfo = hasUserInfo ? await client.fetchUserInfo(provider, tokens.access_token, idToken.sub) : {};
    return { idToken: idToken as JsonObject, userInfo: userInfo as JsonObject };
  });
}

/** Discovery is done for each request, so a provider that is down or has changed affects that request alone. */
async function withProvider<T>(
  oidc: OidcSettings,
  host: Variables,
  use: (provider: client.Configuration) => Promise<T>,
): Promise<T> {
  const { issuer, clientId, clientSecret } = oidc;
  const authenticate: client.ClientAuth = (server, ...request) => {
    const takesPost = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    return (takesPost ? client.ClientSecretPost : client.ClientSecretBasic)(clientSecret)(server, ...request);
  };
  const dispatcher = proxiedBy(host);
  try {
    const provider = await client.discovery(new URL(issuer), clientId, undefined, authenticate, {
      timeout: TIMEOUT_SECONDS,
      // The settings allow plain HTTP on a loopback address only.
      execute: issuer.startsWith('http:') ? [client.allowInsecureRequests] : [],
      [client.customFetch]: (url, options) => fetch(url, { ...options, dispatcher } as never) as Promise<Response>,
    });
    return await use(provider);
  } catch (error) {
    const reason = reasonOf(error)
      .replaceAll(clientSecret, '*******')
      .slice(0, MAX_REASON)
      .replace(/[\s\p{C}]+/gu, ' ');
    if (error instanceof client.AuthorizationResponseError) {
      throw new Refusal('forbidden', `the provider answered: ${reason}`);
    }
    throw new Failure(`cannot use the provider ${issuer}: ${reason}`);
  } finally {
    await dispatcher.destroy();
  }
}

/** Messages only, since an error's other fields may hold tokens. */
function reasonOf(error: unknown): string {
  if (error instanceof client.AuthorizationResponseError || error instanceof client.ResponseBodyError) {
    return error.error_description ? `${error.error} (${error.error_description})` : error.error;
  }
  if (error instanceof client.WWWAuthenticateChallengeError) return 'it refused a credential; check the client secret';
  const cause = error instanceof Error ? error.cause : undefined;
  return cause instanceof Error ? `${messageOf(error)}: ${messageOf(cause)}` : messageOf(error);
}
