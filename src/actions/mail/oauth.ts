import type { SMTPTransportAuthOptions } from 'nodemailer/lib/smtp-transport';
import { Failure } from '../../values/failure.ts';
import { type JsonObject, objectIn, tryParseJson } from '../../values/json.ts';

interface SmtpLogin {
  readonly host: string;
  readonly auth: SMTPTransportAuthOptions;
}

/** The provider fixes the server, so that its token can go to no other. */
export function oauthLogin(user: string, oauth: JsonObject, signal: AbortSignal): SmtpLogin {
  const field = (key: string): string => String(oauth[key] ?? '');
  const client = { clientId: field('client_id'), clientSecret: field('client_secret') };
  const google = (grant: SMTPTransportAuthOptions): SmtpLogin => ({
    host: 'smtp.gmail.com',
    auth: { type: 'OAuth2', user, ...grant },
  });
  switch (field('provider')) {
    case 'google_refresh':
      return google({ ...client, refreshToken: field('refresh_token') });
    case 'google_service_account':
      return google(serviceAccount(field('service_account_json')));
    case 'microsoft': {
      const endpoint = `https://login.microsoftonline.com/${encodeURIComponent(field('tenant_id'))}/oauth2/v2.0/token`;
      const provisionCallback: SMTPTransportAuthOptions['provisionCallback'] = (_user, _renew, done): void => {
        microsoftToken(endpoint, client, signal).then((token) => done(null, token), done);
      };
      return { host: 'smtp.office365.com', auth: { type: 'OAuth2', user, provisionCallback } };
    }
    default:
      throw new Failure(`smtp.oauth.provider "${field('provider')}" is not known`);
  }
}

/** The client-credentials grant, which the mail library does not have. */
async function microsoftToken(
  endpoint: string,
  client: { readonly clientId: string; readonly clientSecret: string },
  signal: AbortSignal,
): Promise<string> {
  const body = new URLSearchParams({
    grant_type: 'client_credentials',
    client_id: client.clientId,
    client_secret: client.clientSecret,
    scope: 'https://outlook.office365.com/.default',
  });
  const response = await fetch(endpoint, { method: 'POST', body, signal, redirect: 'error' });
  const reply = (await response.json()) as { access_token?: string; error_description?: string };
  if (reply.access_token) return reply.access_token;
  throw new Failure(`Microsoft gave no token: ${reply.error_description ?? `HTTP ${response.status}`}`);
}

function serviceAccount(json: string): SMTPTransportAuthOptions {
  const { client_email: serviceClient, private_key: privateKey } = objectIn(tryParseJson(json));
  if (serviceClient && privateKey) return { serviceClient, privateKey } as SMTPTransportAuthOptions;
  throw new Failure("smtp.oauth.service_account_json must be the JSON text of a service account's key");
}
