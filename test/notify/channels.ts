import { inStore } from '../scheduler/scheduler.ts';
import { eventually } from '../support/sandbox.ts';

export const REVIEW = 'steps: [{id: review, action: human.task, with: {prompt: Ready?}}]';

export const hook = (url) => ({ type: 'webhook', url, allow_insecure_http: true, allow_private_network: true });

/** Writes `config.yaml` with these channels, and by default one rule for each. */
export function configure(box, channels, rules = Object.keys(channels).map((channel) => ({ channel })), rest = {}) {
  box.write('home/config.yaml', JSON.stringify({ notifications: { channels, rules }, ...rest }, null, 1));
}

/** The events that a receiver has accepted. */
export const eventsAt = (receiver) => receiver.accepted.map(({ body }) => body.events[0]);

export const arrived = (receiver, count) =>
  eventually(`${count} messages`, () => receiver.accepted.length >= count && eventsAt(receiver));

export const undelivered = (box) =>
  inStore(box, async ({ outbox }) => {
    const backlogs = await outbox.backlogs();
    return (await outbox.unrouted(100)).length + backlogs.reduce((sum, { count }) => sum + count, 0);
  });

export const drained = (box) => eventually('the outbox to be empty', async () => (await undelivered(box)) === 0);
