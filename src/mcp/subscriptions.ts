import { isSpecType } from '@modelcontextprotocol/server';
import type { Engine } from '../runtime/context/engine.ts';
import { logError } from '../services/runs/background.ts';
import { notificationKeys, storeChanges } from '../services/runs/watch-runs.ts';
import { Refusal } from '../values/failure.ts';
import { ToolError } from './errors.ts';
import { runAt } from './find.ts';
import { parseUri, type ResourceAddress } from './uris.ts';

const MAX_URIS = 1000;

interface Watched {
  readonly address: ResourceAddress;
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
    const address = parseUri(uri);
    if (!address.dagRunId) return;
    if (this.watched.size >= MAX_URIS && !this.watched.has(uri)) {
      throw new ToolError('resource_unavailable', `A client can follow at most ${MAX_URIS} resources.`);
    }
    const holders = (this.watched.get(uri)?.holders ?? new Set()).add(holder);
    this.watched.set(uri, { address, holders, told: new Set() });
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
        if (!(error instanceof ToolError)) throw error;
      }
    }
  }

  remove(holder: unknown): void {
    for (const [uri, { holders }] of this.watched) {
      if (holders.delete(holder) && holders.size === 0) this.watched.delete(uri);
    }
    if (this.watched.size === 0) this.close();
  }

  /** Sends the notifications again, since those sent while the client had no stream open were lost. */
  resend(): void {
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
    const news = await notificationKeys(this.engine, await runAt(this.engine, each.address));
    const isNew = news.some((item) => !each.told.has(item));
    each.told = new Set(news);
    if (isNew) await this.tell(uri);
  }
}
