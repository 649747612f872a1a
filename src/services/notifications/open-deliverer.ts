import { Deliverer } from '../../notify/deliverer.ts';
import { routesFor } from '../../notify/rules.ts';
import type { NotificationSetup } from '../../notify/setup.ts';
import type { Notice } from '../../run/notice.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { Delivery, Unrouted } from '../../store/outbox.ts';
import { messageOf } from '../../values/failure.ts';
import { noteInRunLog, sendDelivery } from './deliver.ts';
import { audienceOf } from './message-for.ts';
import { readSetup } from './read-setup.ts';

/** Connects the deliverer to this engine's store, settings and log. */
export async function openDeliverer(engine: Engine): Promise<Deliverer> {
  const { store, notifier } = engine;
  const warn = (message: string): void => engine.observer.log?.({ at: Date.now(), level: 'warn', message });
  const reported = new Set<string>();

  async function checkedSetup(): Promise<NotificationSetup> {
    const setup = await readSetup(engine);
    for (const problem of setup.problems.filter((one) => !reported.has(one))) {
      reported.add(problem);
      warn(problem);
    }
    return setup;
  }

  async function channelsFor(entries: readonly Unrouted[]): Promise<string[][]> {
    const { rules, channels } = await checkedSetup();
    const enabled = channels.filter((channel) => channel.enabled).map(({ id }) => id);
    const chosen: string[][] = [];
    for (const { body } of entries) {
      const notice: Notice = JSON.parse(body);
      const routes = routesFor(rules, await audienceOf(engine, notice));
      const asking = routes.filter(({ events }) => events.includes(notice.event));
      chosen.push(enabled.filter((id) => asking.some(({ channelId }) => channelId === id)));
    }
    return chosen;
  }

  async function reportFailure(delivery: Delivery, reason: string, isKept: boolean): Promise<void> {
    if (isKept && delivery.failures > 0) return;
    const { mail, run }: Notice = JSON.parse(delivery.body);
    const channel = (await readSetup(engine)).channels.find(({ id }) => id === delivery.channel);
    const what = mail ?? `the notification to "${channel?.name ?? delivery.channel}"`;
    const message = `${what} was not sent: ${reason}${isKept ? '. It is kept, and will be tried again' : ''}`;
    if (!(await noteInRunLog(engine, run.key, message))) warn(message);
  }

  if (notifier.isServing) await checkedSetup().catch((error) => warn(messageOf(error)));
  return new Deliverer({
    outbox: store.outbox,
    process: engine.id,
    servesAll: async (): Promise<boolean> =>
      notifier.isServing || (await store.processes.living(await store.outbox.deliverers())).length === 0,
    isAlive: async (process): Promise<boolean> => (await store.processes.living([process])).length > 0,
    channelsFor,
    send: (delivery, signal): Promise<void> => sendDelivery(engine, delivery, signal),
    reportFailure,
    warn,
  });
}
