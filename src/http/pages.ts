import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { getMimeType } from 'hono/utils/mime';
import { withBytes } from '../services/logs/run-file.ts';
import { hasCode, Refusal } from '../values/failure.ts';
import { PAGE_POLICY } from './guards/headers.ts';
import type { Api, HttpContext } from './route.ts';

/** Cockpit: a built file, or else its one page, which routes for itself. */
export async function servePage({ engine, settings }: Api, c: HttpContext): Promise<Response> {
  const root = join(dirname(engine.program.entry), 'web');
  const path = c.req.path.slice(settings.basePath.length);
  // Asset names contain a content hash, so they can be cached for ever, and a missing one is a 404 and not the page.
  const isHashed = path.startsWith('/assets/');
  const file = await builtFile(root, path);
  if (!file && isHashed) throw new Refusal('not-found', 'no such file');
  c.header('Content-Security-Policy', PAGE_POLICY);
  c.header('Cache-Control', isHashed ? 'max-age=31536000, immutable' : 'no-cache');
  if (file) return c.body(file, 200, { 'Content-Type': getMimeType(path) ?? 'application/octet-stream' });

  const page = await readFile(join(root, 'index.html'), 'utf8').catch((error) => {
    throw hasCode(error, 'ENOENT') ? new Refusal('not-found', 'Cockpit is not built; run npm run build') : error;
  });
  return c.html(page.replace(/<base [^>]*>/, '').replace('<head>', `<head><base href="${settings.basePath}/">`));
}

async function builtFile(root: string, path: string): Promise<Uint8Array<ArrayBuffer> | undefined> {
  if (!/^[\w./-]+$/.test(path) || path === '/index.html') return undefined;
  try {
    const file = { root, path: join(root, path), title: 'file' };
    return await withBytes(file, async ({ read, size }) => new Uint8Array(await read(0, size)));
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
