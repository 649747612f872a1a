import type { Deliverer } from '../../notify/deliverer.ts';
import type { NoticeEvent } from '../../run/notice.ts';
import { asksFor } from '../../settings/notification-config.ts';
import type { Sender } from '../../store/outbox.ts';
import { deadAmong } from '../../store/processes.ts';
import type { RunEnvironment } from '../environment/environment.ts';
import type { Engine } from './engine.ts';
import { LiveConfig } from './live-config.ts';

/** How long a command, and a scheduler or server that is stopping, waits for its deliveries before it exits. */
const COMMAND_GRACE_MS = 10_000;
const SERVICE_GRACE_MS = 2000;
const REMEMBERED_RUNS = 64;

/** Delivers notifications from this process. The deliverer is loaded only when there is a message, or on `serve`. */
export class Notifier implements Sender {
  /** The environments of recent runs that may send mail, since a successful run drops its variables from the store. */
  readonly environments = new Map<string, RunEnvironment>();
  readonly config: LiveConfig;
  private deliverer?: Promise<Deliverer>;
  private unwatch?: () => void;
  private isClosed = false;

  constructor(
    private readonly engine: Pick<Engine, 'host' | 'store' | 'id'>,
    private readonly openDeliverer: () => Promise<Deliverer>,
  ) {
    this.config = new LiveConfig(engine.host.settings.paths.configFile);
    engine.store.outbox.sender = this;
  }

  get process(): string {
    return this.engine.id;
  }

  get isServing(): boolean {
    return this.unwatch !== undefined;
  }

  wants(event: NoticeEvent): boolean {
    const block = this.isServing ? this.config.read()?.get('notifications') : this.engine.host.settings.notifications;
    return asksFor(block, event);
  }

  posted(): void {
    if (this.isClosed) return;
    this.deliverer ??= this.openDeliverer();
    void this.deliverer.then((deliverer) => deliverer.poke());
  }

  remember(key: string, environment: RunEnvironment): void {
    this.environments.delete(key);
    this.environments.set(key, environment);
    for (const oldest of this.environments.keys()) {
      if (this.environments.size > REMEMBERED_RUNS) this.environments.delete(oldest);
    }
  }

  /** Delivers the messages of all processes until the engine closes. */
  async serve(): Promise<void> {
    if (this.isServing) return;
    const { store } = this.engine;
    this.config.read();
    this.unwatch = store.watch((news) => (news && (news.isRoutine || !news.isForeign)) || this.posted());
    for (const dead of await deadAmong(store.processes, await store.outbox.deliverers()))
      await store.outbox.removeDeliverer(dead);
    await store.outbox.addDeliverer(this.process);
    await store.outbox.hasten();
    this.posted();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.unwatch?.();
    if (this.isServing) await this.engine.store.outbox.removeDeliverer(this.process);
    await (await this.deliverer)?.stop(this.isServing ? SERVICE_GRACE_MS : COMMAND_GRACE_MS);
  }
}
