import { createReadStream } from 'node:fs';
import { Failure, hasCode, messageOf } from '../../values/failure.ts';

/** A file's text in pieces. It is UTF-8, or UTF-16 if its byte order mark says so. */
export async function* readText(path: string, signal: AbortSignal): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const bytes of createReadStream(path, { signal })) {
      decoder ??= new TextDecoder(BYTE_ORDER_MARKS[bytes.toString('hex', 0, 2)] ?? 'utf-8', { fatal: true });
      const text = decoder.decode(bytes, { stream: true });
      if (text.includes('\0')) throw new Failure(`${path} has NUL characters; save it as UTF-8 text`);
      yield text;
    }
    decoder?.decode();
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof Failure) throw error;
    if (hasCode(error, 'ERR_ENCODING_INVALID_ENCODED_DATA')) {
      throw new Failure(`${path} is not UTF-8 text; save it as UTF-8 ("CSV UTF-8" in a spreadsheet)`);
    }
    throw new Failure(`failed to open input file: ${messageOf(error)}`);
  }
}

const BYTE_ORDER_MARKS: Readonly<Record<string, string>> = { fffe: 'utf-16le', feff: 'utf-16be' };
