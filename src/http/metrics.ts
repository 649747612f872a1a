import { viewUsage } from '../run/spend.ts';
import { isFinished } from '../run/status.ts';
import { listWorkflows } from '../runtime/definition/directory.ts';
import { startOfToday } from '../services/runs/list-runs.ts';
import type { RunRow } from '../services/runs/read-runs.ts';
import { isSchedulerUp } from '../services/runs/resume.ts';
import { searchRuns } from '../services/runs/search-runs.ts';
import { listWorkers, type WorkerReport } from '../services/runs/workers.ts';
import type { Api } from './route.ts';

type Labels = Readonly<Record<string, string>>;

const BUCKET_SECONDS = [1, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, Number.POSITIVE_INFINITY];

class Metric {
  private readonly samples = new Map<string, number>();

  constructor(
    private readonly name: string,
    private readonly type: 'gauge' | 'counter' | 'histogram',
    private readonly help: string,
  ) {}

  add(amount: number, labels: Labels = {}, suffix = ''): this {
    const pairs = Object.entries(labels).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
    const series = this.name + suffix + (pairs.length > 0 ? `{${pairs.join()}}` : '');
    this.samples.set(series, (this.samples.get(series) ?? 0) + amount);
    return this;
  }

  observe(ms: number, labels: Labels): void {
    for (const bound of BUCKET_SECONDS) {
      const le = Number.isFinite(bound) ? String(bound) : '+Inf';
      this.add(Number(ms / 1000 <= bound), { ...labels, le }, '_bucket');
    }
    this.add(ms / 1000, labels, '_sum').add(1, labels, '_count');
  }

  toString(): string {
    const samples = [...this.samples].map(([series, value]) => `${series} ${value}\n`).join('');
    return `# HELP ${this.name} ${this.help}\n# TYPE ${this.name} ${this.type}\n${samples}`;
  }
}

function gauge(name: string, help: string): Metric {
  return new Metric(name, 'gauge', help);
}

function counter(name: string, help: string): Metric {
  return new Metric(name, 'counter', help);
}

/** Under Dagu's names, so that its dashboards and alerts work. Counters start again at midnight, as they do there. */
export async function metricsText({ engine, version, startedAt }: Api): Promise<string> {
  const runs = new RunMetrics();
  const today = startOfToday(engine.host.settings);
  for await (const row of searchRuns(engine, { finishedSince: today })) countRun(runs, row, row.createdAt >= today);
  return [
    gauge('dagu_info', 'The build.').add(1, { version, go_version: '', node_version: process.versions.node }),
    gauge('dagu_uptime_seconds', 'Time since the server started.').add((Date.now() - startedAt) / 1000),
    gauge('dagu_dags_total', 'Workflow files.').add(listWorkflows(engine.host).entries.length),
    gauge('dagu_scheduler_running', 'Whether a scheduler is up.').add(Number(await isSchedulerUp(engine))),
    ...workerMetrics(await listWorkers(engine)),
    ...Object.values(runs),
  ].join('');
}

function workerMetrics(workers: readonly WorkerReport[]): Metric[] {
  const active = gauge('reprise_worker_active_runs', 'The runs that each worker drives.');
  const most = gauge('reprise_worker_max_active_runs', 'The most runs that each worker takes.');
  for (const { member, runs } of workers) {
    active.add(runs.length, { worker_id: member.worker.id });
    most.add(member.worker.maxActiveRuns, { worker_id: member.worker.id });
  }
  return [gauge('dagu_workers_registered', 'Workers that are up.').add(workers.length), active, most];
}

class RunMetrics {
  readonly running = gauge('dagu_dag_runs_currently_running', 'Running runs.').add(0);
  readonly queued = gauge('dagu_dag_runs_queued_total', 'Queued runs.').add(0);
  readonly runningBy = gauge('dagu_dag_runs_currently_running_by_dag', 'Running runs of each workflow.');
  readonly queuedBy = gauge('dagu_dag_runs_queued_by_dag', 'Queued runs of each workflow.');
  readonly waitingBy = gauge('reprise_runs_waiting_by_dag', 'Runs of each workflow that wait for a person.');
  readonly total = counter('dagu_dag_runs_total', "Today's runs.");
  readonly totalBy = counter('dagu_dag_runs_total_by_dag', "Today's runs of each workflow.");
  readonly duration = new Metric('dagu_dag_run_duration_seconds', 'histogram', "How long today's finished runs took.");
  readonly queueWait = new Metric('dagu_queue_wait_seconds', 'histogram', "How long today's runs were queued.");
  readonly tokens = counter('reprise_tokens_total', "The tokens that today's runs have used.");
  readonly cost = counter('reprise_cost_usd_total', "The cost that has been reported for today's runs.");
  readonly unpriced = counter('reprise_unpriced_calls_total', "The calls of today's runs whose cost is unknown.");
}

function countRun(metrics: RunMetrics, row: RunRow, isToday: boolean): void {
  const { name: dag, status, queuedAt, startedAt, endedAt } = row;
  if (status === 'running' || status === 'queued') metrics[status].add(1);
  if (status === 'running' || status === 'queued' || status === 'waiting') metrics[`${status}By`].add(1, { dag });
  if (!isToday) return;
  metrics.total.add(1, { status });
  metrics.totalBy.add(1, { dag, status });
  countUsage(metrics, row);
  if (startedAt === undefined) return;
  if (isFinished(status) && endedAt !== undefined) metrics.duration.observe(endedAt - startedAt, { dag });
  if (queuedAt !== undefined && queuedAt <= startedAt) metrics.queueWait.observe(startedAt - queuedAt, { dag });
}

/** A figure that nobody reported has no sample. */
function countUsage({ tokens, cost, unpriced }: RunMetrics, { name: dag, spend }: RunRow): void {
  const usage = viewUsage(spend);
  if (!usage) return;
  if (usage.inputTokens !== null) tokens.add(usage.inputTokens, { dag, kind: 'input' });
  if (usage.outputTokens !== null) tokens.add(usage.outputTokens, { dag, kind: 'output' });
  if (usage.usd !== null) cost.add(usage.usd, { dag });
  unpriced.add(usage.unpriced, { dag });
}
