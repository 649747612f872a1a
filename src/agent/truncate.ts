const MARKER = '\n[observation truncated]';

/** Cuts a tool's result between characters to `maxBytes` of UTF-8, which include a marker if it fits. 0 is no limit. */
export function truncateResult(text: string, maxBytes: number): string {
  if (maxBytes === 0 || cutToBytes(text, maxBytes).length === text.length) return text;
  const marker = maxBytes < MARKER.length ? '' : MARKER;
  return cutToBytes(text, maxBytes - marker.length) + marker;
}

export function cutToBytes(text: string, bytes: number): string {
  if (text.length * 3 <= bytes) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}
