import type { Courier } from '../../notify/courier.ts';
import type { NoticeEvent } from '../../run/notice.ts';
import { asksFor } from '../../settings/notification-config.ts';
import type { Sender } from '../../store/outbox.ts';
import { deadAmong } from '../../store/processes.ts';
import type { Engine } from '../engine.ts';
import type { RunEnvironment } from '../environment/environment.ts';
import { LiveConfig } from './live-config.ts';

/** How long a command stays for its messages, and how long a scheduler or server does once it is told to stop. */
const COMMAND_GRACE_MS = 10_000;
const SERVICE_GRACE_MS = 2000;
const REMEMBERED_RUNS = 64;

/** This process's part in delivering messages. It loads and does nothing until there is one, or it is told to serve. */
export class Post implements Sender {
  /** Of the latest runs that may send mail. A run that has succeeded has dropped its variables from the store. */
  readonly environments = new Map<string, RunEnvironment>();
  readonly config: LiveConfig;
  private courier?: Promise<Courier>;
  private unwatch?: () => void;
  private isClosed = false;

  constructor(private readonly engine: Omit<Engine, 'post'>) {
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
    this.courier ??= import('./depot.ts').then(({ openCourier }) => openCourier({ ...this.engine, post: this }));
    void this.courier.then((courier) => courier.poke());
  }

  remember(key: string, environment: RunEnvironment): void {
    this.environments.delete(key);
    this.environments.set(key, environment);
    for (const oldest of this.environments.keys()) {
      if (this.environments.size > REMEMBERED_RUNS) this.environments.delete(oldest);
    }
  }

  /** Delivers everyone's messages until the engine closes. */
  async serve(): Promise<void> {
    if (this.isServing) return;
    const { store } = this.engine;
    this.config.read();
    this.unwatch = store.watch((news) => (news && (news.isRoutine || !news.isForeign)) || this.posted());
    for (const dead of await deadAmong(store.processes, await store.outbox.couriers()))
      await store.outbox.removeCourier(dead);
    await store.outbox.addCourier(this.process);
    await store.outbox.hasten();
    this.posted();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.unwatch?.();
    if (this.isServing) await this.engine.store.outbox.removeCourier(this.process);
    await (await this.courier)?.stop(this.isServing ? SERVICE_GRACE_MS : COMMAND_GRACE_MS);
  }
}
