import { type ChannelType, readValues } from '../../notify/channel-type.ts';
import { channelType } from '../../notify/channels/table.ts';
import type { Channel } from '../../notify/setup.ts';
import { Refusal } from '../../values/failure.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Engine } from '../engine.ts';
import { newId } from '../ids.ts';
import { retryDeliveries } from './health.ts';
import { readSetup, storedSetup } from './read-setup.ts';

export type ChannelDraft = Pick<Channel, 'name' | 'type' | 'enabled' | 'settings'>;

export async function findChannel(engine: Engine, id: string): Promise<Channel> {
  const channel = (await readSetup(engine)).channels.find((one) => one.id === id);
  if (!channel) throw new Refusal('not-found', `there is no notification channel ${id}`);
  return channel;
}

/** Creates a channel, or replaces the one with this id. A secret that is left out is kept, and an empty one removed. */
export async function saveChannel(engine: Engine, draft: ChannelDraft, id?: string): Promise<Channel> {
  const before = id === undefined ? undefined : await findEditable(engine, id);
  const type = channelType(draft.type);
  const kept = before?.type === draft.type ? secretsLeftOut(type, before.settings, draft.settings) : {};
  const settings = withoutBlanks({ ...kept, ...draft.settings });
  const values = readValues(type, settings);
  const recipient = type.recipient?.(values);
  if (before && Object.keys(kept).length > 0 && recipient !== type.recipient?.(readValues(type, before.settings))) {
    throw new Refusal(
      'invalid',
      `the channel now goes to another server, so give ${Object.keys(kept).join(' and ')} again`,
    );
  }
  const channel: Channel = { ...draft, id: id ?? newId(), source: 'api', settings };
  await storedSetup(engine).putChannel(channel);
  await retryDeliveries(engine, channel.id);
  return channel;
}

/** Its routes and its undelivered messages go with it. */
export async function deleteChannel(engine: Engine, id: string): Promise<void> {
  await findEditable(engine, id);
  const stored = storedSetup(engine);
  for (const set of (await stored.read()).rules) {
    const routes = set.routes.filter(({ channelId }) => channelId !== id);
    if (routes.length < set.routes.length) await stored.putRules({ ...set, routes });
  }
  await engine.store.notificationSettings.delete('channel', id);
  await engine.store.outbox.discard(id);
}

export function withoutBlanks(settings: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => (value ?? '') !== ''));
}

async function findEditable(engine: Engine, id: string): Promise<Channel> {
  const channel = await findChannel(engine, id);
  if (channel.source === 'api') return channel;
  throw new Refusal('conflict', `channel "${channel.name}" is set in config.yaml; change it there`);
}

function secretsLeftOut({ fields }: ChannelType, before: JsonObject, given: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(before).filter(([key]) => fields[key]?.isSecret && given[key] === undefined),
  );
}
