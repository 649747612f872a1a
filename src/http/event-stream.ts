import { logError } from '../services/runs/background.ts';
import { storeChanges } from '../services/runs/watch-runs.ts';
import { streamed } from './download.ts';
import { authorise } from './guards/caller.ts';
import { type Call, READ } from './route.ts';

export interface ServerEvent {
  readonly event: string;
  readonly id?: number;
  readonly data: object;
}

/** Proxies close idle connections. */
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
  const closed = new AbortController();
  outgoing.on('close', () => closed.abort());
  const isAllowed = (): Promise<boolean> => authorise(api, c, READ).then(Boolean, () => false);
  try {
    yield Buffer.from('retry: 1000\n\n');
    let beatAt = Date.now();
    for await (const _ of storeChanges(engine, closed.signal)) {
      // End the stream once its credential is revoked.
      if (outgoing.destroyed || !(await isAllowed())) return;
      const events = look();
      let found = await events.next();
      for (; !found.done; found = await events.next()) yield frame(found.value);
      if (found.value) return;
      if (Date.now() - beatAt > HEARTBEAT_MS) {
        beatAt = Date.now();
        yield Buffer.from(':\n\n');
      }
    }
  } catch (error) {
    if (!outgoing.destroyed) logError(engine, error, c.req.path);
  }
}

function frame({ event, id, data }: ServerEvent): Buffer {
  return Buffer.from(`event: ${event}\n${id === undefined ? '' : `id: ${id}\n`}data: ${JSON.stringify(data)}\n\n`);
}
