import type { Next } from 'hono';
import type { HttpContext } from '../route.ts';

/** Cockpit's own policy. The editor and the graph set styles as they run; no style can load anything from elsewhere. */
export const PAGE_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "font-src 'self'",
  "connect-src 'self'",
  "base-uri 'self'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join('; ');

const DEFAULTS = {
  // Anything but Cockpit itself may hold a run's text. If a browser ever shows it, it has no origin and runs nothing.
  'Content-Security-Policy': "default-src 'none'; frame-ancestors 'none'; sandbox",
  'X-Content-Type-Options': 'nosniff',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Referrer-Policy': 'same-origin',
  'Cache-Control': 'no-store',
};

/** Every answer gets these, unless its handler has set its own. */
export async function safeHeaders(c: HttpContext, next: Next): Promise<void> {
  await next();
  for (const [name, value] of Object.entries(DEFAULTS)) if (!c.res.headers.has(name)) c.res.headers.set(name, value);
}
