const MILLISECONDS: Readonly<Record<string, number>> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  μs: 1e-3,
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: 86_400_000,
};

/** Reads `250ms`, `1.5s` or `1h30m` as milliseconds, which may be zero or negative. `undefined` for other text. */
export function parseDuration(text: string, options: { days?: boolean } = {}): number | undefined {
  const trimmed = text.trim();
  const unsigned = trimmed.replace(/^[+-]/, '');
  if (unsigned === '0') return 0;
  let total = 0;
  let read = 0;
  for (const [part, amount, unit = ''] of unsigned.matchAll(/(\d+(?:\.\d*)?|\.\d+)([nuµμm]?s|[mhd])/gy)) {
    if (unit === 'd' && !options.days) return undefined;
    total += Number(amount) * (MILLISECONDS[unit] as number);
    read += part.length;
  }
  if (read === 0 || read < unsigned.length || total > Number.MAX_SAFE_INTEGER) return undefined;
  // Round to the nanosecond, so that 1.1s is exactly 1100.
  const rounded = Number(total.toFixed(6));
  return trimmed.startsWith('-') ? 0 - rounded : rounded;
}

/** RFC 3339 in UTC, to the second. Empty when there is no time. */
export function timeText(at: number | undefined): string {
  return at === undefined ? '' : new Date(at).toISOString().replace(/\.\d+Z$/, 'Z');
}
