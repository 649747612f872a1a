/** From one time to another, in milliseconds since the epoch. */
export type Span = readonly [from: number, to: number];

/** Adds a span that starts no earlier than the last one, joining the two if they touch. */
export function extend(spans: Span[], [from, to]: Span): void {
  const last = spans.at(-1);
  if (last && from <= last[1]) spans[spans.length - 1] = [last[0], Math.max(last[1], to)];
  else spans.push([from, Math.max(from, to)]);
}

/** The time that at least one span covers. Undefined if there is none. */
export function coveredMs(spans: readonly Span[]): number | undefined {
  const joined: Span[] = [];
  for (const span of [...spans].sort((a, b) => a[0] - b[0])) extend(joined, span);
  return joined.length > 0 ? joined.reduce((sum, [from, to]) => sum + to - from, 0) : undefined;
}
