const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** The lowest round number that the axis can end on. Its half is round too. */
export function axisTop(peak: number): number {
  if (peak <= 0) return 1;
  const unit = 10 ** Math.floor(Math.log10(peak));
  return ([1, 2, 3, 4, 6, 8].find((step) => step * unit >= peak) ?? 10) * unit;
}

export function durationAxisTop(peakMs: number): number {
  const unit = [DAY, HOUR, MINUTE].find((size) => peakMs > size) ?? 1000;
  return axisTop(Math.max(peakMs / unit, 2)) * unit;
}
