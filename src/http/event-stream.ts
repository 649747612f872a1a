import { setTimeout as sleep } from 'node:timers/promises';
import { logError } from '../engine/background.ts';
import { streamed } from './download.ts';
import { authorise } from './guards/caller.ts';
import { type Call, READ } from './route.ts';

export interface ServerEvent {
  readonly event: string;
  readonly id?: number;
  readonly data: object;
}

/** A burst of commits costs one look. */
const LEAST_PAUSE_MS = 100;
/** A process that dies, or a run that is deleted, tells nobody. */
const MOST_PAUSE_MS = 2000;
/** Proxies close a connection that says nothing. */
const HEARTBEAT_MS = 15_000;

/** Sends what `look` finds: at once, and again whenever the store may have changed. It ends when `look` returns true. */
export function eventStream(call: Call, look: () => AsyncGenerator<ServerEvent, boolean>): Response {
  return streamed(call.c, frames(call, look), { 'Content-Type': 'text/event-stream', 'X-Accel-Buffering': 'no' });
}

async function* frames(
  { api, engine, c }: Call,
  look: () => AsyncGenerator<ServerEvent, boolean>,
): AsyncGenerator<Buffer> {
  const { outgoing } = c.env;
  let changed = new AbortController();
  const wake = (): void => changed.abort();
  const unwatch = engine.store.watch(wake);
  outgoing.on('close', wake);
  const isAllowed = (): Promise<boolean> => authorise(api, c, READ).then(Boolean, () => false);
  try {
    yield Buffer.from('retry: 1000\n\n');
    // A credential that is revoked hears no more.
    for (let beatAt = Date.now(); !outgoing.destroyed && (await isAllowed()); ) {
      changed = new AbortController();
      const events = look();
      let found = await events.next();
      for (; !found.done; found = await events.next()) yield frame(found.value);
      if (found.value) return;
      if (Date.now() - beatAt > HEARTBEAT_MS) {
        beatAt = Date.now();
        yield Buffer.from(':\n\n');
      }
      await sleep(LEAST_PAUSE_MS);
      await sleep(MOST_PAUSE_MS, undefined, { signal: changed.signal }).catch(() => {});
    }
  } catch (error) {
    if (!outgoing.destroyed) logError(engine, error, c.req.path);
  } finally {
    unwatch();
  }
}

function frame({ event, id, data }: ServerEvent): Buffer {
  return Buffer.from(`event: ${event}\n${id === undefined ? '' : `id: ${id}\n`}data: ${JSON.stringify(data)}\n\n`);
}
