import type { Json } from '../../values/json.ts';
import { refuse } from '../inputs.ts';

/** The error never quotes the text, which may hold a password. */
export function readHttpUrl(value: Json): URL {
  const isValid = typeof value === 'string' && /^\s*https?:\/\/[^/]/i.test(value) && URL.canParse(value);
  return isValid ? new URL(value) : refuse('must be an absolute HTTP URL');
}

/** The decoded user and password of a URL, which are removed from it. */
export function takeCredentials(url: URL): { username: string; password: string } | undefined {
  if (!url.username && !url.password) return undefined;
  // Unlike `decodeURIComponent`, this keeps a `%` that starts no escape.
  const { unescape: decode } = require('node:querystring') as typeof import('node:querystring');
  const credentials = { username: decode(url.username), password: decode(url.password) };
  url.username = '';
  url.password = '';
  return credentials;
}

export function isLoopbackHost(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|::1|\[::1\])$/.test(host);
}
