import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseKeyPairsIntoRecord } from '@opentelemetry/core';
import type { Engine } from '../../runtime/context/engine.ts';
import { messageOf } from '../../values/failure.ts';
import { maskText } from '../../values/secrets.ts';
import { noteInRunLog } from '../notifications/deliver.ts';
import type { ExporterMessage } from './exporter-processes.ts';
import { OtlpClient } from './otlp-client.ts';
import { TraceExport } from './trace-export.ts';

interface Followed {
  readonly trace: TraceExport;
  /** How many drivers have the run. The next may take it before the last has said that it let go. */
  drivers: number;
}

const POLL_MS = 1000;
/** The SDK refuses more than 30 requests at a time. */
const RUNS_AT_ONCE = 16;
/** How long it goes on after the engine has ended, which outlasts the hold of an exporter that was killed. */
const LINGER_MS = 60_000;

/** Exports the runs that an engine names on `input`, until that engine has ended and their spans are sent or refused. */
export async function exportTraces(engine: Engine, input: Readable): Promise<void> {
  const client = new OtlpClient(engine.host.variables);
  const runs = new Map<string, Followed>();
  let deadline = Number.POSITIVE_INFINITY;
  let wake = new AbortController();
  createInterface({ input })
    .on('line', (line) => hear(JSON.parse(line)))
    .on('close', () => {
      for (const followed of runs.values()) followed.drivers = 0;
      deadline = Date.now() + LINGER_MS;
      wake.abort();
    });

  function hear(message: ExporterMessage): void {
    if ('rested' in message) {
      const followed = runs.get(message.rested);
      if (followed) followed.drivers -= 1;
      return;
    }
    const run = message.follow;
    const followed = runs.get(run.key) ?? { trace: new TraceExport(engine, client, run), drivers: 0 };
    followed.drivers += 1;
    runs.set(run.key, followed);
  }

  async function flush(key: string, followed: Followed): Promise<void> {
    const isLast = followed.drivers === 0;
    const isDone = await followed.trace.flush().catch(async (error) => {
      if (isLast) await noteFailure(engine, followed.trace, error);
      return true;
    });
    if (isLast && isDone && followed.drivers === 0) runs.delete(key);
  }

  while (deadline === Number.POSITIVE_INFINITY || (runs.size > 0 && Date.now() < deadline)) {
    await sleep(POLL_MS, undefined, { signal: wake.signal }).catch(() => {});
    wake = new AbortController();
    for (const waiting = [...runs]; waiting.length > 0 && Date.now() < deadline; )
      await Promise.all(waiting.splice(0, RUNS_AT_ONCE).map(([key, followed]) => flush(key, followed)));
  }
}

/** An error may quote a header, which is a secret whether or not the workflow declares it. */
async function noteFailure(engine: Engine, { run }: TraceExport, error: unknown): Promise<void> {
  const headers = [...engine.host.variables].flatMap(([name, value]) =>
    /^OTEL_.*_HEADERS$/.test(name) ? Object.entries(parseKeyPairsIntoRecord(value)) : [],
  );
  const reason = maskText(messageOf(error), new Map([...run.secrets, ...headers]));
  await noteInRunLog(engine, run.key, `spans could not be exported: ${reason}`).catch(() => {});
}
