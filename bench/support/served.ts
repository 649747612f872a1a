import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RunEvent } from '../../src/run/events.ts';
import { openSqliteStore } from '../../src/store/sqlite.ts';
import type { RunChange, RunRow, Store } from '../../src/store/store.ts';
import { COMMAND, inScratch, type Scratch } from './scratch.ts';

export interface Usage {
  readonly cpuMs: number;
  readonly megabytes: number;
  readonly peakMegabytes: number;
}

export function withStore<T>(use: (scratch: Scratch, store: Store) => Promise<T>): Promise<T> {
  return inScratch(async (scratch) => {
    const store = await openSqliteStore(join(scratch.dir, 'home/reprise/data'));
    return use(scratch, store).finally(() => store.close());
  });
}

/** Has `reprise scheduler` serve the scratch home meanwhile. */
export async function withScheduler<T>(
  scratch: Scratch,
  store: Store,
  use: (usage: () => Promise<Usage>) => Promise<T>,
): Promise<T> {
  const child = spawn(process.execPath, ['--require', join(import.meta.dirname, 'usage.cjs'), COMMAND, 'scheduler'], {
    cwd: scratch.dir,
    env: { ...scratch.env, REPRISE_SCHEDULER_PORT: '0' },
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const exited = once(child, 'exit');
  try {
    await until('the scheduler', async () => (await store.schedulers()).length > 0);
    return await use(async () => {
      child.send('usage');
      return (await once(child, 'message'))[0];
    });
  } finally {
    child.kill();
    await exited;
  }
}

const PATIENCE_MS = 600_000;

export async function until(what: string, holds: () => Promise<boolean>): Promise<void> {
  const began = performance.now();
  while (!(await holds())) {
    if (performance.now() - began > PATIENCE_MS) throw new Error(`gave up waiting for ${what}`);
    await sleep(100);
  }
}

export function untilDrained(store: Store): Promise<void> {
  const isDrained = async (): Promise<boolean> =>
    (await store.busyQueues()).length === 0 && (await store.listRuns({ statuses: ['running'] })).length === 0;
  return until('the queues to drain', isDrained);
}

export async function eventsOf(store: Store, { key }: RunRow): Promise<RunEvent[]> {
  return (await store.events(key, 0)).map((text) => JSON.parse(text));
}

export async function storedRun(store: Store, name: string, id: string): Promise<RunRow> {
  const row = await store.findRun(name, id);
  if (!row) throw new Error(`there is no run ${name}:${id}`);
  return row;
}

/** Reads a run that the command made, and gives a function that stores so many more like it: a command for each would take hours. */
export async function copier(store: Store, row: RunRow): Promise<(count: number) => Promise<void>> {
  const events = await store.events(row.key, 0);
  const definitionText = (await store.definition(row.definition)) ?? '';
  const pinned = await store.pinned(row.key);
  const { name, project, definition, queue, queueKey, labels, createdAt, ...rest } = row;
  const { key, id, rootKey, seq, epoch, owner, ...summary } = rest;
  const shared = { name, project, definition, queue, queueKey, labels, createdAt };
  let copies = 0;
  const copy = (): RunChange => {
    copies += 1;
    const [newKey, newId] = [key, id].map((text) => `${text}-${String(copies).padStart(6, '0')}`) as [string, string];
    const identity = { ...shared, key: newKey, rootKey: newKey, id: newId };
    return {
      key: newKey,
      expectedSeq: 0,
      events: events.map((text) => text.replaceAll(key, newKey).replaceAll(id, newId)),
      summary,
      pinned,
      create: { identity, definitionText },
    };
  };
  return (count) => store.commit(Array.from({ length: count }, copy));
}
