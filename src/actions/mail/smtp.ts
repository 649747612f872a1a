import type { SendMailOptions } from 'nodemailer';
import type { SMTPTransportOptions } from 'nodemailer/lib/smtp-transport';
import { Failure, messageOf } from '../../values/failure.ts';
import { isObject, type Json, type JsonObject, objectIn } from '../../values/json.ts';
import { maskText } from '../../values/secrets.ts';
import { isLoopbackHost } from '../request/url.ts';
import { oauthLogin } from './oauth.ts';

export interface Mail extends Pick<SendMailOptions, 'text' | 'html' | 'attachments' | 'messageId' | 'headers'> {
  readonly from?: string;
  readonly to: readonly string[];
  readonly cc?: readonly string[];
  readonly bcc?: readonly string[];
  readonly subject: string;
}

/** Trying again cannot help, or would send the message twice. */
export class Undeliverable extends Failure {}

const TIMEOUT_MS = 30_000;

/** Sends through the server of an `smtp` block whose references have been resolved. */
export async function sendMail(smtp: Json | undefined, mail: Mail, signal: AbortSignal): Promise<void> {
  const { to, cc = [], bcc = [] } = mail;
  if (to.length + cc.length + bcc.length === 0) throw new Undeliverable('no valid recipients specified');
  const server = objectIn(smtp);
  const options = transportOptions(server, signal);
  const { createTransport } = await import('nodemailer');
  const { rejected } = await createTransport(options)
    .sendMail({
      ...mail,
      from: mail.from || String(server.username ?? ''),
      to: [...to],
      cc: [...cc],
      bcc: [...bcc],
      subject: mail.subject.replace(/[\s\p{Cc}]+/gu, ' ').trim(),
      signal,
    })
    .catch((error) => {
      const reason = maskText(messageOf(error), credentialsOf(server));
      throw new Failure(`cannot send mail through ${options.host}:${options.port}: ${reason}`);
    });
  if (rejected.length > 0) {
    throw new Undeliverable(`the mail server refused ${rejected.join(', ')}; the other recipients got the mail`);
  }
}

export function transportOptions(smtp: JsonObject, signal: AbortSignal): SMTPTransportOptions {
  const limits = { connectionTimeout: TIMEOUT_MS, greetingTimeout: TIMEOUT_MS, socketTimeout: 2 * TIMEOUT_MS };
  const user = String(smtp.username ?? '');
  if (isObject(smtp.oauth)) {
    return { ...limits, port: 587, requireTLS: true, ...oauthLogin(user, smtp.oauth, signal) };
  }
  const host = String(smtp.host ?? '').trim();
  if (host === '') throw new Undeliverable('no mail server is configured: set smtp.host');
  const port = Number(smtp.port || (user ? 587 : 25));
  if (!Number.isInteger(port) || port < 1 || port > 65535) throw new Failure('smtp.port must be a port number');
  const guardsPassword = user !== '' && !isLoopbackHost(host);
  return {
    ...limits,
    host,
    port,
    secure: port === 465,
    requireTLS: guardsPassword,
    // Where plain text would be allowed anyway, accept a self-signed certificate rather than lose encryption.
    tls: { rejectUnauthorized: guardsPassword || (port === 465 && !isLoopbackHost(host)) },
    auth: user ? { user, pass: String(smtp.password ?? '') } : undefined,
  };
}

/** One address or several, without the blank ones. */
export function recipientsOf(written: Json | undefined): string[] {
  return [written ?? []]
    .flat()
    .map((address) => String(address).trim())
    .filter((address) => address !== '');
}

function credentialsOf({ password, oauth }: JsonObject): Map<string, string> {
  const { client_secret, refresh_token } = objectIn(oauth);
  return new Map(
    [password, client_secret, refresh_token].filter(Boolean).map((value, index) => [`${index}`, `${value}`]),
  );
}
