import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { Failure } from '../../values/failure.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Attempt } from '../action.ts';
import type { Inputs } from '../inputs.ts';
import { resolvePath } from '../paths.ts';
import type { readInputs } from './inputs.ts';
import { describeFile, formatReport } from './report.ts';

export type ReadInputs = Inputs<typeof readInputs>;

export async function readFile(inputs: ReadInputs, attempt: Attempt): Promise<void> {
  const path = resolvePath(inputs.path, attempt);
  await printFile(path, { path }, inputs, attempt);
}

/** Streams a file to stdout. `fields` lead its JSON form. */
export async function printFile(path: string, fields: JsonObject, inputs: ReadInputs, attempt: Attempt): Promise<void> {
  const stats = await stat(path);
  if (stats.isDirectory()) throw new Failure(`cannot read a directory: ${path}`);
  // Opening one blocks until it has a writer, and no stop could end that wait.
  if (stats.isFIFO()) throw new Failure(`cannot read a named pipe: ${path}; use a run step`);
  const limit = inputs.max_bytes || Number.POSITIVE_INFINITY;
  const checkSize = (size: number): void => {
    if (size > limit) throw new Failure(`${path} exceeds max_bytes (${limit})`);
  };
  checkSize(stats.size);

  const json =
    inputs.format === 'json' && jsonPrinter({ operation: 'read', ...fields, ...describeFile(stats) }, attempt);
  let bytes = 0;
  for await (const chunk of createReadStream(path, { signal: attempt.signal })) {
    bytes += chunk.length;
    checkSize(bytes);
    if (json) json.print(chunk);
    else attempt.stdout(chunk);
  }
  if (json) json.end(bytes);
}

/** Prints `content` piece by piece, so that the file is never held whole. */
function jsonPrinter(fields: JsonObject, attempt: Attempt): { print(chunk: Buffer): void; end(bytes: number): void } {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);
  let opening = `${formatReport(fields).slice(0, -1)},"content":"`;
  return {
    print(chunk): void {
      attempt.stdout(opening + escaped(decoder.decode(chunk, { stream: true })));
      opening = '';
    },
    end(bytes): void {
      attempt.stdout(bytes === 0 ? `${formatReport(fields)}\n` : `${escaped(decoder.decode())}","bytes":${bytes}}\n`);
    },
  };
}
