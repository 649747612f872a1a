const MARKER = '\n[observation truncated]';

/** Cuts a tool's result between characters to `maxBytes` of UTF-8, which include a marker if it fits. 0 is no limit. */
export function truncateResult(text: string, maxBytes: number): string {
  if (maxBytes === 0 || text.length * 3 <= maxBytes || fittingLength(text, maxBytes) === text.length) return text;
  const marker = maxBytes < MARKER.length ? '' : MARKER;
  return text.slice(0, fittingLength(text, maxBytes - marker.length)) + marker;
}

function fittingLength(text: string, bytes: number): number {
  return new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read;
}
