/** In UTF-8. */
export function byteLength(text = ''): number {
  return new TextEncoder().encode(text).length;
}
