import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Engine, TracedRun, TraceExporters, TraceOrder } from '../../runtime/context/engine.ts';
import { EXPORT_TRACES_COMMAND } from '../../runtime/host/host.ts';
import { spawnDetached } from '../../runtime/host/spawn-detached.ts';

/** One line of an exporter's input: a run that is being driven, or the key of one that no longer is. */
export type ExporterMessage = { readonly follow: TracedRun } | { readonly rested: string };

interface Exporter {
  readonly process: ChildProcess;
  readonly exited: Promise<unknown>;
  runs: number;
  hasExited?: boolean;
  idle?: NodeJS.Timeout;
}

const IDLE_MS = 60_000;
const LAST_WAIT_MS = 3000;

/** Spans are sent by a process for each collector, which outlives this one, so that no run or command waits for them. */
export class ExporterProcesses implements TraceExporters {
  private readonly byCollector = new Map<string, Exporter>();

  constructor(private readonly engine: Pick<Engine, 'host' | 'program'>) {}

  follow(order: TraceOrder): () => void {
    const { collector, run } = order;
    const id = JSON.stringify([...collector]);
    const exporter = this.byCollector.get(id) ?? this.start(id, collector);
    const tell = (message: ExporterMessage): unknown => exporter.process.stdin?.write(`${JSON.stringify(message)}\n`);
    clearTimeout(exporter.idle);
    exporter.runs += 1;
    tell({ follow: run });
    return (): void => {
      // A dead exporter is replaced only when the run rests, or one that cannot start would be restarted for ever.
      if (exporter.hasExited) this.follow(order)();
      tell({ rested: run.key });
      exporter.runs -= 1;
      if (exporter.runs === 0) exporter.idle = setTimeout(() => this.dismiss(id, exporter), IDLE_MS).unref();
    };
  }

  async close(): Promise<void> {
    const exits = [...this.byCollector.values()].map(({ exited }) => exited);
    for (const [id, exporter] of this.byCollector) this.dismiss(id, exporter);
    // A container or a CI job may end with this process, and take the exporters with it.
    if (process.pid !== 1 && !this.engine.host.variables.get('CI')) return;
    const waiting = new AbortController();
    await Promise.race([Promise.all(exits), sleep(LAST_WAIT_MS, undefined, waiting)]);
    waiting.abort();
  }

  private start(id: string, collector: TraceOrder['collector']): Exporter {
    const { host, program } = this.engine;
    const variables = new Map([...[...host.variables].filter(([name]) => !name.startsWith('OTEL_')), ...collector]);
    const child = spawnDetached({ ...host, variables }, program, [EXPORT_TRACES_COMMAND], 'pipe');
    const exited = new Promise((resolve) => child.on('error', resolve).on('exit', resolve));
    const exporter: Exporter = { process: child, exited, runs: 0 };
    // What an exporter that died has left unsent is sent by the next one that follows the run.
    child.stdin?.on('error', () => {});
    void exited.then(() => {
      exporter.hasExited = true;
      this.dismiss(id, exporter);
    });
    this.byCollector.set(id, exporter);
    return exporter;
  }

  private dismiss(id: string, exporter: Exporter): void {
    if (this.byCollector.get(id) === exporter) this.byCollector.delete(id);
    exporter.process.stdin?.end();
  }
}
