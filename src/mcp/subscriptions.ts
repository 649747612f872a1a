import { isSpecType } from '@modelcontextprotocol/server';
import { logError } from '../engine/background.ts';
import type { Engine } from '../engine/engine.ts';
import { newsOf, storeChanges } from '../engine/requests/watch-runs.ts';
import { Refusal } from '../values/failure.ts';
import { Fault } from './errors.ts';
import { runAt } from './find.ts';
import { type Place, parseUri } from './uris.ts';

const MOST_URIS = 1000;

interface Watched {
  readonly place: Place;
  /** The requests that asked for it. */
  readonly holders: Set<unknown>;
  told: ReadonlySet<string>;
}

/**
 * The runs that one client follows. It is told when one finishes or opens a round, and at once if one has already:
 * a run may come to rest between being started and being subscribed to.
 */
export class Subscriptions {
  private readonly watched = new Map<string, Watched>();
  private watching?: AbortController;

  constructor(
    private readonly engine: Engine,
    private readonly tell: (uri: string) => unknown,
  ) {}

  add(uri: string, holder: unknown = uri): void {
    const place = parseUri(uri);
    if (!place.dagRunId) return;
    if (this.watched.size >= MOST_URIS && !this.watched.has(uri)) {
      throw new Fault('resource_unavailable', `A client can follow at most ${MOST_URIS} resources.`);
    }
    const holders = (this.watched.get(uri)?.holders ?? new Set()).add(holder);
    this.watched.set(uri, { place, holders, told: new Set() });
    if (this.watching) return;
    this.watching = new AbortController();
    void this.watch(this.watching.signal);
  }

  /** Follows what a `subscriptions/listen` request names. The SDK answers that, and has no way to refuse one URI. */
  addListened(message: unknown): void {
    if (!isSpecType.JSONRPCRequest(message) || !isSpecType.SubscriptionsListenRequest(message)) return;
    for (const uri of message.params.notifications.resourceSubscriptions ?? []) {
      try {
        this.add(uri, message.id);
      } catch (error) {
        if (!(error instanceof Fault)) throw error;
      }
    }
  }

  remove(holder: unknown): void {
    for (const [uri, { holders }] of this.watched) {
      if (holders.delete(holder) && holders.size === 0) this.watched.delete(uri);
    }
    if (this.watched.size === 0) this.close();
  }

  /** What was sent while the client had no stream open never reached it. */
  tellAgain(): void {
    for (const each of this.watched.values()) each.told = new Set();
  }

  close(): void {
    this.watched.clear();
    this.watching?.abort();
    this.watching = undefined;
  }

  private async watch(signal: AbortSignal): Promise<void> {
    // The answer to the request goes out first.
    await new Promise(setImmediate);
    for await (const _ of storeChanges(this.engine, signal)) {
      for (const [uri, each] of this.watched) {
        await this.look(uri, each).catch((error) => {
          // A run that is not there may yet be started.
          if (!signal.aborted && !(error instanceof Refusal)) logError(this.engine, error, uri);
        });
      }
    }
  }

  private async look(uri: string, each: Watched): Promise<void> {
    const news = await newsOf(this.engine, await runAt(this.engine, each.place));
    const isNew = news.some((item) => !each.told.has(item));
    each.told = new Set(news);
    if (isNew) await this.tell(uri);
  }
}
