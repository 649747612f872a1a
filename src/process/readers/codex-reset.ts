const MONTHS = 'JanFebMarAprMayJunJulAugSepOctNovDec';
const TRY_AGAIN = /try again at (?:(\w{3}) (\d+)\w\w, (\d{4}) )?(\d+):(\d\d) ([AP])M/i;

/**
 * When a usage limit resets, from the end of Codex's message: `try again at 5:14 AM`, with `Jan 5th, 2027` before the
 * time unless that is today. It is in the machine's zone and cut to the minute, so this gives the end of that minute.
 */
export function resetTimeIn(message: string, now: number): number | undefined {
  const [, month, day, year, hour, minute, half] = TRY_AGAIN.exec(message) ?? [];
  if (!hour) return undefined;
  const date = month ? new Date(Number(year), MONTHS.indexOf(month) / 3, Number(day)) : new Date(now);
  return date.setHours((Number(hour) % 12) + (half === 'P' ? 12 : 0), Number(minute) + 1, 0, 0);
}
