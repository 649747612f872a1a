import { systemClock, timeoutSignal } from '../../process/clock.ts';
import { parseJson } from '../../values/exact-json.ts';
import { Failure } from '../../values/failure.ts';
import { isObject, type JsonObject, textOf } from '../../values/json.ts';
import type { SecretSource } from '../../workflow/workflow.ts';
import type { SecretContext } from './provider.ts';

const DEADLINE_MS = 30_000;
const MAX_REDIRECTS = 5;

export async function readVaultSecret(
  source: SecretSource,
  from: SecretContext,
  deadlineMs = DEADLINE_MS,
): Promise<string> {
  const { path, field } = locate(source);
  const { status, body } = await get(urlOf(path, source, from), headersOf(source, from), deadlineMs);
  if (status === 404) throw new Failure(`path "${path}" not found in Vault; a KV version 2 path includes /data/`);
  if (status === 401 || status === 403)
    throw new Failure(`Vault denied the token access to "${path}" (HTTP ${status})`);
  if (status !== 200) throw new Failure(`Vault answered HTTP ${status} for "${path}"`);
  const fields = fieldsOf(body);
  const value = Object.hasOwn(fields, field) ? fields[field] : undefined;
  if (value === undefined || value === null) throw new Failure(`field "${field}" not found at Vault path "${path}"`);
  return textOf(value);
}

function locate({ key, options }: SecretSource): { path: string; field: string } {
  const segments = key.split('/').filter((segment) => segment !== '');
  const field = options.get('field') || (segments.length > 1 && segments.pop()) || 'value';
  return { path: segments.join('/'), field };
}

function urlOf(path: string, { options }: SecretSource, { settings, host }: SecretContext): URL {
  const address = options.get('vault_address') || settings.vault.address || host.get('VAULT_ADDR');
  if (!address) throw new Failure('no Vault address: set options.vault_address, secrets.vault.address or VAULT_ADDR');
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new Failure('the Vault address must be an http or https URL with no user name or password');
  }
  url.pathname = `${url.pathname.replace(/\/$/, '')}/v1/${path.split('/').map(encodeURIComponent).join('/')}`;
  return url;
}

function headersOf({ options }: SecretSource, { settings, host }: SecretContext): Record<string, string> {
  const token = (options.get('vault_token') || settings.vault.token || host.get('VAULT_TOKEN'))?.trim();
  if (!token) throw new Failure('no Vault token: set VAULT_TOKEN, secrets.vault.token or options.vault_token');
  if (!/^[!-~]+$/.test(token)) throw new Failure('the Vault token holds a space or an unprintable character');
  const namespace = host.get('VAULT_NAMESPACE');
  return { 'X-Vault-Token': token, ...(namespace && { 'X-Vault-Namespace': namespace }) };
}

async function get(
  first: URL,
  headers: Record<string, string>,
  deadlineMs: number,
): Promise<{ status: number; body: string }> {
  const signal = timeoutSignal(systemClock, deadlineMs);
  try {
    for (let url = first, hops = 0; hops <= MAX_REDIRECTS; hops++) {
      // Left to itself, fetch would carry the token's header to any origin.
      const response = await fetch(url, { headers, signal, redirect: 'manual' });
      const body = await response.text();
      const location = response.headers.get('location');
      if (!location || Math.floor(response.status / 100) !== 3) return { status: response.status, body };
      url = new URL(location, url);
      if (url.origin !== first.origin) {
        throw new Failure(`Vault redirected to ${url.origin}; if the token may go there, make that the Vault address`);
      }
    }
    throw new Failure(`Vault redirected more than ${MAX_REDIRECTS} times`);
  } catch (error) {
    if (error instanceof Failure) throw error;
    if (signal.aborted) throw new Failure(`Vault at ${first.origin} did not answer within ${deadlineMs / 1000} s`);
    // Only the code: the message of a failed request can quote its headers.
    const code = (error as { cause?: { code?: string } }).cause?.code;
    throw new Failure(`cannot reach Vault at ${first.origin}${code ? ` (${code})` : ''}`);
  }
}

function fieldsOf(body: string): JsonObject {
  const reply = parseJson(body);
  if (!isObject(reply) || !isObject(reply.data)) throw new Failure("the server's reply is not a Vault secret");
  return isObject(reply.data.data) ? reply.data.data : reply.data;
}
