/** RFC 3339 in UTC, to the second. Empty when there is no time. */
export function timeText(at: number | undefined): string {
  return at === undefined ? '' : new Date(at).toISOString().replace(/\.\d+Z$/, 'Z');
}
