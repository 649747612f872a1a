import './insights.css';
import { ChartColumn } from 'lucide-react';
import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import type { Insights } from '../../../src/api/schemas/insights.ts';
import { DEFAULT_DAYS } from '../../../src/run/insights/report.ts';
import { describeOutcomes, percentText, runsText, UNKNOWN, workflowLabel } from '../../../src/run/insights/words.ts';
import { usdText } from '../../../src/run/spend.ts';
import { useOnce } from '../api/queries.ts';
import { Empty, Loaded, Notice } from '../components/States.tsx';
import { axisTop, durationAxisTop } from '../format/axis.ts';
import { formatDuration } from '../format/time.ts';
import { useTitle } from '../shell/title.ts';
import { BarChart } from './BarChart.tsx';
import { Figure, FiguresTable } from './FiguresTable.tsx';
import { atOnce, cost, forAgents, forPeople, measures, rounds } from './measures.ts';

const PERIODS = [7, DEFAULT_DAYS, 90, 365];

export function InsightsPage(): ReactNode {
  useTitle('Insights');
  const [params, setParams] = useSearchParams();
  const days = PERIODS.find((period) => String(period) === params.get('days')) ?? DEFAULT_DAYS;
  // Not live: every step of every run would have the server add up the whole period again.
  const query = useOnce<Insights>(`/insights?days=${days}`, { keepPrevious: true, everyMs: 60_000 });
  return (
    <div className="page stack narrow">
      <div className="row">
        <h1 className="page-title">Insights</h1>
        <select
          className="period"
          aria-label="Period"
          value={days}
          onChange={({ target }) => setParams({ days: target.value })}
        >
          {PERIODS.map((period) => (
            <option key={period} value={period}>
              Last {period} days
            </option>
          ))}
        </select>
      </div>
      <Loaded query={query}>
        {(insights) => (
          <>
            {insights.unreadable > 0 && (
              <Notice tone="warning">Left out: {runsText(insights.unreadable)} with a damaged journal.</Notice>
            )}
            {insights.total.runs > 0 ? (
              <Report {...insights} />
            ) : (
              <div className="card">
                <Empty icon={ChartColumn} title="Nothing to show for this period">
                  A run with an agent or a review appears here once it has ended.
                </Empty>
              </div>
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}

function Report({ total, byWorkflow, byAgent, byModel, interval, overTime }: Insights): ReactNode {
  return (
    <>
      <p className="muted">
        {runsText(total.runs)}: {describeOutcomes(total)}. Dates are in UTC.
      </p>
      <dl className="tiles">
        {measures.map(({ title, hint, read }) => (
          <div key={title} className="card card-body">
            <dt>
              {title}
              <div className="muted small">{hint}</div>
            </dt>
            <dd>
              <Figure {...read(total)} />
            </dd>
          </div>
        ))}
      </dl>
      <div className="charts">
        <BarChart title={atOnce.title} intervals={overTime} series={[atOnce]} topFor={() => 1} tickText={percentText} />
        <BarChart title={rounds.title} intervals={overTime} series={[rounds]} topFor={axisTop} tickText={String} />
        <BarChart title={cost.title} intervals={overTime} series={[cost]} topFor={axisTop} tickText={usdText} />
        <BarChart
          title="Time waited"
          intervals={overTime}
          series={[forAgents, forPeople]}
          topFor={durationAxisTop}
          tickText={formatDuration}
        />
      </div>
      <FiguresTable
        noun="workflow"
        rows={byWorkflow}
        label={({ name }) => workflowLabel(name ?? UNKNOWN, byWorkflow)}
      />
      <FiguresTable noun="agent" rows={byAgent} label={({ name }) => name ?? UNKNOWN} />
      <FiguresTable noun="model" rows={byModel} label={({ name }) => name ?? UNKNOWN} />
      <FiguresTable
        noun={interval}
        rows={overTime.filter(({ runs }) => runs > 0).reverse()}
        label={({ start }) => start}
      />
    </>
  );
}
