import { readFile, stat } from 'node:fs/promises';
import { Failure, messageOf } from '../../values/failure.ts';
import { jqOutput, prepareJq } from '../../values/jq.ts';
import type { Json, JsonObject } from '../../values/json.ts';
import type { Attempt } from '../action.ts';
import { resolvePath } from '../paths.ts';
import type { FilterInputs } from './jq-filter.ts';
import { callJqInThread } from './jq-thread.ts';

/** jq has 256 MiB of memory, and a document takes several times its size there. */
const MAX_FILE_MIB = 64;

export async function runFilter(inputs: FilterInputs, attempt: Attempt): Promise<void> {
  const flags = ['--sort-keys', ...(inputs.raw ? ['--compact-output'] : ['--indent', '4'])];
  const call = prepareJq(inputs.filter, await inputJson(inputs, attempt), variablesOf(inputs.args ?? {}), flags);
  const output = withShortestFractions(jqOutput(call, await callJqInThread(call, attempt.signal)));
  if (output !== '') attempt.stdout(`${inputs.raw ? output.split('\n').map(rawLine).join('\n') : output}\n`);
}

async function inputJson({ data, input }: FilterInputs, attempt: Attempt): Promise<string> {
  if (input !== undefined) {
    const path = resolvePath(input, attempt);
    return checkedJson(await readInput(path, attempt.signal), path);
  }
  if (data === undefined || data === null)
    throw new Failure('jq.filter: no input provided; set with.data or with.input');
  if (typeof data !== 'string') return JSON.stringify(data);
  if (data.startsWith('file://'))
    throw new Failure('jq.filter: a reference in with.data cannot name a file; use with.input');
  return checkedJson(data.replace(/^\ufeff/, ''), 'with.data');
}

async function readInput(path: string, signal: AbortSignal): Promise<string> {
  const info = await stat(path);
  if (!info.isFile()) throw new Failure(`jq.filter: ${path} is not a regular file`);
  if (info.size > MAX_FILE_MIB * 2 ** 20)
    throw new Failure(`jq.filter: ${path} is over the limit of ${MAX_FILE_MIB} MiB`);
  const bytes = await readFile(path, { signal });
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Failure(`jq.filter: ${path} is not UTF-8 text`);
  }
}

function checkedJson(text: string, source: string): string {
  try {
    JSON.parse(text);
    return text;
  } catch (error) {
    throw new Failure(`jq.filter: ${source} is not valid JSON: ${messageOf(error)}`);
  }
}

function variablesOf(args: JsonObject): JsonObject {
  const variables = new Map<string, Json>();
  for (const [key, value] of Object.entries(args)) {
    const name = key.replace(/^\$/, '');
    if (variables.has(name)) throw new Failure(`jq.filter: with.args has both "${name}" and "$${name}"; keep one`);
    variables.set(name, value);
  }
  return Object.fromEntries(variables);
}

/** jq echoes `3.0` and `1e3` much as written, where a script expects 3 and 1000. Integers keep every digit. */
function withShortestFractions(json: string): string {
  let isInString = false;
  return json.replace(/\\.|"|\d[\d.eE+-]*/g, (token) => {
    if (token === '"') isInString = !isInString;
    const isFraction = !isInString && /[.eE]/.test(token) && Number.isFinite(Number(token));
    return isFraction ? String(Number(token)) : token;
  });
}

function rawLine(json: string): string {
  if (json === 'null') return '';
  return json.startsWith('"') ? JSON.parse(json) : json;
}
