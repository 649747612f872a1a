/** One result of a benchmark. A bar compares things that were measured in the same run, so it holds on any machine. */
export interface Figure {
  readonly name: string;
  readonly value: number;
  /** Such as `× floor` or `MB`. */
  readonly unit: string;
  readonly atMost?: number;
  readonly atLeast?: number;
  /** The absolute measurements behind it. */
  readonly detail?: string;
}

export interface Options {
  /** How often to repeat each measurement. Figures are medians. */
  readonly repeats: number;
}

export type Benchmark = (options: Options) => Promise<Figure[]>;

export function meetsBar({
  value,
  atMost = Number.POSITIVE_INFINITY,
  atLeast = Number.NEGATIVE_INFINITY,
}: Figure): boolean {
  return value <= atMost && value >= atLeast;
}

export function formatFigure(figure: Figure): string {
  const { name, value, unit, atMost, atLeast, detail = '' } = figure;
  const bar =
    atMost === undefined
      ? atLeast === undefined
        ? ''
        : `at least ${atLeast}`
      : `at most ${Number(atMost.toFixed(2))}`;
  const verdict = bar === '' ? '' : meetsBar(figure) ? 'ok' : 'MISS';
  return `${verdict.padEnd(5)}${name.padEnd(52)}${`${value.toFixed(2)} ${unit}`.padEnd(24)}${bar.padEnd(14)}${detail}`;
}
