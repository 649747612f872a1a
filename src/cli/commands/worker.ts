import { hostname } from 'node:os';
import { BullBroker } from '../../cluster/workers/bull-broker.ts';
import { runWorker } from '../../cluster/workers/worker.ts';
import { serveHealth } from '../../scheduler/health.ts';
import { port } from '../../settings/kinds.ts';
import { labels, positive } from '../../settings/worker-settings.ts';
import { Failure } from '../../values/failure.ts';
import type { Invocation } from '../invocation.ts';
import { openWhenUp } from '../open-when-up.ts';
import { onStopSignal } from '../signals.ts';

export async function worker(call: Invocation): Promise<void> {
  const { flags, host, line } = call;
  const written = host.settings.worker;
  const settings = {
    id: flags.text('worker.id') ?? written.id ?? `${hostname()}@${process.pid}`,
    labels: flags.parsed('worker.labels', labels) ?? written.labels,
    maxActiveRuns: flags.parsed('worker.max-active-runs', positive) ?? written.maxActiveRuns,
    filesystem: flags.text('worker.filesystem') ?? written.filesystem,
    healthPort: flags.parsed('worker.health-port', port) ?? written.healthPort,
  };
  if (!host.settings.databaseUrl) {
    throw new Failure('a worker needs a PostgreSQL database that it shares with the others; set REPRISE_DATABASE_URL');
  }
  for (const notice of host.settings.notices) call.log('warn', notice);
  if (line.command.flags.some(({ name }) => /^(peer\.|worker\.coordinators)/.test(name) && flags.has(name))) {
    call.log('warn', 'Reprise has no coordinator, so --worker.coordinators and the --peer flags are ignored');
  }

  const [draining, leaving] = [new AbortController(), new AbortController()];
  onStopSignal(() => (draining.signal.aborted ? leaving : draining).abort());
  const engine = await openWhenUp(call, draining.signal, settings);
  await serveHealth(engine, leaving.signal, settings.healthPort);
  try {
    const broker = await BullBroker.open(engine, host.settings.databaseUrl);
    await runWorker(engine, broker, { draining: draining.signal, leaving: leaving.signal });
  } finally {
    leaving.abort();
  }
  call.log('info', 'worker stopped');
}
