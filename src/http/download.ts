import { ReadableStream } from 'node:stream/web';
import { type RunFile, streamFile, withBytes } from '../services/logs/run-file.ts';
import type { HttpContext } from './route.ts';

/** A body that is produced no faster than it is read. */
export function streamed(c: HttpContext, chunks: AsyncIterable<Uint8Array>, headers: Record<string, string>): Response {
  return c.newResponse(ReadableStream.from(chunks) as unknown as globalThis.ReadableStream, 200, headers);
}

/** `type` must not be one that a page could load as a script or a style sheet. */
export async function download(c: HttpContext, file: RunFile, name: string, type: string): Promise<Response> {
  const size = await withBytes(file, async (bytes) => bytes.size);
  return streamed(c, streamFile(file, size), attachment(name, type, size));
}

export function attachment(name: string, type: string, size: number): Record<string, string> {
  const plain = name.replace(/[^\w. -]/g, '_');
  const exact = Buffer.from(name).toString('hex').replace(/../g, '%$&');
  return {
    'Content-Type': type,
    'Content-Length': String(size),
    'Content-Disposition': `attachment; filename="${plain}"${plain === name ? '' : `; filename*=UTF-8''${exact}`}`,
  };
}
