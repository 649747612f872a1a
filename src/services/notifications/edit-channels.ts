import { type ChannelType, readValues } from '../../notify/channel-type.ts';
import { channelType } from '../../notify/channels/table.ts';
import { activeRoutes, type RuleScope, type RuleSet, scopeOf } from '../../notify/rules.ts';
import type { Channel, NotificationSetup } from '../../notify/setup.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { newId } from '../../runtime/host/ids.ts';
import { Refusal } from '../../values/failure.ts';
import type { JsonObject } from '../../values/json.ts';
import { deleteRules } from './edit-rules.ts';
import { retryDeliveries } from './health.ts';
import { readSetup, storedSetup } from './read-setup.ts';

export type ChannelDraft = Pick<Channel, 'name' | 'type' | 'enabled' | 'settings'>;

export async function findChannel(engine: Engine, id: string): Promise<Channel> {
  const channel = (await readSetup(engine)).channels.find((one) => one.id === id);
  if (!channel) throw new Refusal('not-found', `there is no notification channel ${id}`);
  return channel;
}

/** A secret that is left out is kept, and an empty one removed. */
export async function replaceChannel(engine: Engine, draft: ChannelDraft, id: string): Promise<Channel> {
  return saveChannel(engine, draft, id, await findEditable(engine, id));
}

/** Creates a channel, or replaces the one with the same id. */
export async function saveChannel(
  engine: Engine,
  draft: ChannelDraft,
  id = newId(),
  before?: Channel,
): Promise<Channel> {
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
  const channel: Channel = { ...draft, id, source: 'api', settings };
  await storedSetup(engine).putChannel(channel);
  await retryDeliveries(engine, channel.id);
  return channel;
}

/** Also deletes its routes and pending messages. A scope that sent only to it falls back to the wider scope's rules. */
export async function deleteChannel(engine: Engine, id: string): Promise<void> {
  await findEditable(engine, id);
  const stored = storedSetup(engine);
  for (const set of (await stored.read()).rules) {
    const routes = set.routes.filter(({ channelId }) => channelId !== id);
    if (routes.length === set.routes.length) continue;
    if (set.scope === scopeOf({}) || !sendsOnlyTo(set, id)) await stored.putRules({ ...set, routes });
    else if (routes.length > 0) await stored.putRules({ ...set, routes, inheritGlobal: true });
    else await deleteRules(engine, set.scope);
  }
  await engine.store.notificationSettings.delete('channel', id);
  await engine.store.outbox.discard(id);
}

/** The scopes that would send nothing by their own rules if this channel were gone. */
export function scopesRelyingOn({ rules }: NotificationSetup, id: string): RuleScope[] {
  const hasOtherRoutes = (set: RuleSet): boolean =>
    rules.some((other) => other !== set && other.scope === set.scope && !other.inheritGlobal);
  return rules.filter((set) => sendsOnlyTo(set, id) && !hasOtherRoutes(set)).map(({ scope }) => scope);
}

function sendsOnlyTo(set: RuleSet, id: string): boolean {
  const sending = activeRoutes(set).filter(({ events }) => events.length > 0);
  return sending.length > 0 && sending.every(({ channelId }) => channelId === id);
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
