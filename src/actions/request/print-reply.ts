import { dirname } from 'node:path';
import { makeDirs } from '../../process/make-dirs.ts';
import { isJsonText } from '../../values/exact-json.ts';
import { Failure } from '../../values/failure.ts';
import type { Attempt } from '../action.ts';
import { resolvePath } from '../paths.ts';
import { writeAtomically } from '../write-atomically.ts';
import type { RequestInputs } from './action.ts';
import type { HttpResponse } from './exchange.ts';

/** A body has to be held whole to tell whether it is JSON. */
const MAX_JSON_BYTES = 64 * 1024 * 1024;

export function isSuccess({ status }: HttpResponse): boolean {
  return status >= 200 && status < 300;
}

export async function printReply(reply: HttpResponse, inputs: RequestInputs, attempt: Attempt): Promise<void> {
  const showsHead = !(inputs.silent && isSuccess(reply));
  const output = inputs.output && resolvePath(inputs.output, attempt);
  if (output) {
    makeDirs(dirname(output), 0o750);
    await writeAtomically(output, reply.body);
  }
  if (inputs.json || inputs.format === 'json') {
    const head = `"status_code":${reply.status},"headers":${JSON.stringify(Object.fromEntries(reply.headers))},`;
    const rest = output ? `"output":${JSON.stringify(output)}` : `"body":${await bodyAsJson(reply)}`;
    return attempt.stdout(`{${showsHead ? head : ''}${rest}}\n`);
  }
  if (showsHead) {
    const lines = reply.headers.flatMap(([name, values]) => values.map((value) => `${name}: ${value}\n`));
    attempt.stdout(`${`${reply.status} ${reply.statusText}`.trim()}\n${lines.join('')}`);
  }
  if (!output) for await (const chunk of reply.body) attempt.stdout(chunk);
}

async function bodyAsJson(reply: HttpResponse): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of reply.body) {
    bytes += chunk.length;
    if (bytes > MAX_JSON_BYTES)
      throw new Failure('the body is over 64 MiB, too large for format: json; use with.output');
    chunks.push(chunk);
  }
  const text = new TextDecoder().decode(Buffer.concat(chunks));
  if (!isJsonText(text)) return JSON.stringify(text);
  // The server's own text, on one line: printing the parsed value would round 64-bit ids.
  return text.replace(/[\r\n][ \t]*/g, '').trim();
}
