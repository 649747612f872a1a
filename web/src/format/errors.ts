/** A failed command's error without the end of its stderr, for where that is on the page or there is no room for it. */
export function withoutStderr(error: string): string {
  return error.split('\nrecent stderr (tail):', 1)[0] ?? error;
}
