import { openAsBlob } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { FormData } from 'undici';
import { Failure } from '../../values/failure.ts';
import type { Attempt } from '../action.ts';
import { resolvePath } from '../paths.ts';
import type { RequestInputs } from './action.ts';
import { exchange } from './exchange.ts';
import { isSuccess, printReply } from './print-reply.ts';

const DEFAULT_TIMEOUT_SEC = 300;

export async function request(inputs: RequestInputs, attempt: Attempt): Promise<void> {
  const { method, url, headers } = inputs;
  const query = new URLSearchParams([...inputs.query]).toString();
  if (query) url.search = url.search ? `${url.search}&${query}` : query;
  const body = await bodyOf(inputs, attempt);
  const timeoutSec = inputs.timeout ?? (attempt.step.timeoutSec ? 0 : DEFAULT_TIMEOUT_SEC);
  const options = { timeoutMs: timeoutSec * 1000, skipsTlsCheck: inputs.skip_tls_verify, traces: inputs.debug };
  await exchange({ method, url, headers, body }, options, attempt, async (reply) => {
    await printReply(reply, inputs, attempt);
    if (!isSuccess(reply)) throw new Failure(`http status code not 2xx: ${reply.status}`);
  });
}

async function bodyOf({ body, form, files }: RequestInputs, attempt: Attempt): Promise<string | FormData | undefined> {
  if (form.length + files.length === 0) return body;
  if (body) throw new Failure('body cannot be combined with form or files');
  const parts = new FormData();
  for (const [name, value] of form) parts.append(name, value);
  for (const [name, given] of files) {
    const path = resolvePath(given, attempt);
    if (!(await stat(path)).isFile()) throw new Failure(`with.files.${name} is not a regular file: ${path}`);
    parts.append(name, await openAsBlob(path), basename(path));
  }
  return parts;
}
