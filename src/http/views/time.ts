import type { Settings } from '../../settings/settings.ts';
import { timeText } from '../../values/time-text.ts';
import { DAY, instantOf, offsetAt } from '../../workflow/schedule/wall-clock.ts';

export function timeView(at: number | undefined): string {
  return at === undefined ? '' : timeText(at);
}

export function spanView(
  startedAt: number | undefined,
  endedAt: number | undefined,
): { startedAt: string; finishedAt: string; durationMs?: number } {
  const durationMs = startedAt === undefined || endedAt === undefined ? undefined : endedAt - startedAt;
  return { startedAt: timeView(startedAt), finishedAt: timeView(endedAt), durationMs };
}

export function startOfToday({ timeZone }: Settings): number {
  const now = Date.now();
  if (!timeZone) return new Date(now).setHours(0, 0, 0, 0);
  return instantOf(timeZone, Math.floor((now + offsetAt(timeZone, now)) / DAY) * DAY);
}
