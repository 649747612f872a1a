import { timeText } from '../../values/time.ts';

export function spanView(
  startedAt: number | undefined,
  endedAt: number | undefined,
): { startedAt: string; finishedAt: string; durationMs?: number } {
  const durationMs = startedAt === undefined || endedAt === undefined ? undefined : endedAt - startedAt;
  return { startedAt: timeText(startedAt), finishedAt: timeText(endedAt), durationMs };
}
