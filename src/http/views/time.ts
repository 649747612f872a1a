import { timeText } from '../../values/time-text.ts';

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
