import { type ReactNode, useRef } from 'react';
import type { Insights } from '../../../src/api/schemas/insights.ts';
import { useWidth } from '../components/width.ts';
import type { Measure } from './measures.ts';

const HEIGHT = 170;
const MARGIN = { top: 10, bottom: 22, left: 52 };
const PLOT_HEIGHT = HEIGHT - MARGIN.top - MARGIN.bottom;
const WIDEST_BAR = 28;
/** A true zero keeps a sliver, so that it differs from the gap that an unknown figure leaves. */
const LOWEST_BAR = 2;

interface Props {
  readonly title: string;
  readonly intervals: Insights['overTime'];
  readonly series: readonly Measure[];
  topFor(peak: number): number;
  tickText(value: number): string;
}

/** A bar for each interval and series, side by side. */
export function BarChart({ title, intervals, series, topFor, tickText }: Props): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const width = Math.max(useWidth(frame), 2 * MARGIN.left);
  const values = series.flatMap(({ value }) => intervals.flatMap((each) => value(each) ?? []));
  const top = topFor(Math.max(0, ...values));
  const slot = (width - MARGIN.left) / intervals.length;
  const barWidth = Math.min((0.8 * slot) / series.length, WIDEST_BAR);
  const heightOf = (value: number): number => (value / top) * PLOT_HEIGHT;
  const floor = MARGIN.top + PLOT_HEIGHT;
  const bars = intervals.flatMap((interval, index) =>
    series.map((measure, place) => {
      const value = measure.value(interval);
      if (value === null) return null;
      const { value: text, basis } = measure.read(interval);
      const height = Math.max(heightOf(value), LOWEST_BAR);
      const x = MARGIN.left + (index + 0.5) * slot + (place - series.length / 2) * barWidth;
      const box = { x, y: floor - height, width: barWidth, height };
      return (
        <rect key={`${interval.start} ${measure.title}`} data-tone={measure.tone} rx={1} {...box}>
          <title>{`${interval.start}, ${measure.title.toLowerCase()}: ${text} (${basis})`}</title>
        </rect>
      );
    }),
  );
  return (
    <section className="card chart" aria-label={title}>
      <div className="card-header">
        <h2 className="grow">{title}</h2>
        {series.length > 1 &&
          series.map((measure) => (
            <span key={measure.title} className="chart-key muted small" data-tone={measure.tone}>
              {measure.title}
            </span>
          ))}
      </div>
      <div className="card-body">
        <div ref={frame}>
          {values.length === 0 ? (
            <p className="chart-none muted" style={{ height: HEIGHT }}>
              No figure is known for this period
            </p>
          ) : (
            <svg
              width="100%"
              height={HEIGHT}
              role="img"
              aria-label={`${title} over time. The last table has the numbers.`}
            >
              {[0, top / 2, top].map((tick) => (
                <g key={tick} transform={`translate(0 ${floor - heightOf(tick)})`}>
                  <line x1={MARGIN.left} x2={width} />
                  <text x={MARGIN.left - 8} dy="0.32em" textAnchor="end">
                    {tick === 0 ? 0 : tickText(tick)}
                  </text>
                </g>
              ))}
              {bars}
              <text x={MARGIN.left} y={HEIGHT - 4}>
                {intervals[0]?.start}
              </text>
              <text x={width} y={HEIGHT - 4} textAnchor="end">
                {intervals.at(-1)?.start}
              </text>
            </svg>
          )}
        </div>
      </div>
    </section>
  );
}
