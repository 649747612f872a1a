import { createReadStream } from 'node:fs';
import { lstat, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Failure } from '../../values/failure.ts';
import { escapeJson, type JsonObject } from '../../values/json.ts';
import type { Attempt } from '../action.ts';
import type { Inputs } from '../inputs.ts';
import { ifPresent, resolvePath } from '../paths.ts';
import type { ListInputs, StatInputs } from './actions.ts';
import type { readInputs } from './inputs.ts';
import { describeFile, formatReport, report } from './report.ts';

export async function statFile(inputs: StatInputs, attempt: Attempt): Promise<void> {
  const path = resolvePath(inputs.path, attempt);
  const lookup = inputs.follow_symlinks ? stat(path) : lstat(path);
  const stats = await (inputs.missing_ok ? ifPresent(lookup) : lookup);
  report(attempt, { operation: 'stat', path, exists: stats !== undefined, ...(stats && describeFile(stats)) });
}

export type ReadInputs = Inputs<typeof readInputs>;

export async function readFile(inputs: ReadInputs, attempt: Attempt): Promise<void> {
  const path = resolvePath(inputs.path, attempt);
  await printFile(path, { path }, inputs, attempt);
}

/** Streams a file to stdout. In the JSON format, `fields` come before the content. */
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

  let opening = `${formatReport(fields).slice(0, -1)},"content":"`;
  return {
    print(chunk): void {
      attempt.stdout(opening + escapeJson(decoder.decode(chunk, { stream: true })));
      opening = '';
    },
    end(bytes): void {
      attempt.stdout(
        bytes === 0 ? `${formatReport(fields)}\n` : `${escapeJson(decoder.decode())}","bytes":${bytes}}\n`,
      );
    },
  };
}

export async function listFiles(inputs: ListInputs, attempt: Attempt): Promise<void> {
  const path = resolvePath(inputs.path, attempt);
  report(attempt, { operation: 'list', path, ...(await listEntries(path, '.', inputs, attempt.signal)) });
}

/** The count and entries of the directory `start`. It, the pattern and the entries' paths are relative to `root`. */
export async function listEntries(
  root: string,
  start: string,
  inputs: Omit<ListInputs, 'path'>,
  signal: AbortSignal,
): Promise<JsonObject> {
  if (!(await stat(join(root, start))).isDirectory()) {
    throw new Failure(`path must be a directory: ${join(root, start)}`);
  }
  const entries: (JsonObject & { path: string })[] = [];
  const directories = [start];
  for (const directory of directories) {
    for (const name of await readdir(join(root, directory))) {
      signal.throwIfAborted();
      const path = join(directory, name);
      const stats = await ifPresent(lstat(join(root, path)));
      if (!stats) continue;
      const isDir = stats.isDirectory();
      if (isDir && inputs.recursive) directories.push(path);
      if ((isDir && !inputs.include_dirs) || inputs.pattern?.(path) === false) continue;
      entries.push({
        path,
        ...describeFile(stats),
        isDir,
        isRegular: stats.isFile(),
        isSymlink: stats.isSymbolicLink(),
      });
    }
  }
  entries.sort((a, b) => (a.path < b.path ? -1 : 1));
  return { files: entries.filter((entry) => entry.isRegular).length, entries };
}
