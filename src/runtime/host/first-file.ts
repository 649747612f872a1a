import { resolve } from 'node:path';
import { diskFiles } from '../../process/files.ts';
import { Failure, hasCode, messageOf } from '../../values/failure.ts';

/** Reads a path under the first of `dirs` that has such a file. A directory, such as a virtualenv `.env`, is none. */
export function readFirstFile(
  path: string,
  dirs: readonly string[],
  files = diskFiles,
): { path: string; text: string } | undefined {
  for (const candidate of dirs.map((dir) => resolve(dir, path))) {
    try {
      const bytes = files.read(candidate);
      if (!bytes) continue;
      const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
      // No variable can hold one, and the error from starting a process with it would show the value.
      if (text.includes('\0')) throw new Failure('it holds NUL bytes; save it as UTF-8 text');
      return { path: candidate, text };
    } catch (error) {
      if (hasCode(error, 'ENOTDIR', 'EISDIR')) continue;
      const isEncoding = hasCode(error, 'ERR_ENCODING_INVALID_ENCODED_DATA');
      throw new Failure(
        `cannot read ${candidate}: ${isEncoding ? 'it is not UTF-8; save it as UTF-8' : messageOf(error)}`,
      );
    }
  }
  return undefined;
}
