import * as z from 'zod';
import type { Engine } from '../../engine/engine.ts';
import {
  type ChannelDraft,
  deleteChannel,
  findChannel,
  saveChannel,
} from '../../engine/notifications/edit-channels.ts';
import { saveMailServer } from '../../engine/notifications/edit-mail-server.ts';
import { readHealth, retryDeliveries } from '../../engine/notifications/health.ts';
import { readSetup } from '../../engine/notifications/read-setup.ts';
import { testChannel } from '../../engine/notifications/send-test.ts';
import { channelType, channelTypes } from '../../notify/channels/table.ts';
import { type Channel, snakeKeys } from '../../notify/setup.ts';
import { Refusal } from '../../values/failure.ts';
import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { type Need, READ, route } from '../route.ts';
import { count } from '../schemas/common.ts';
import {
  type ChannelView,
  channel,
  channelDraft,
  channelKind,
  healthReport,
  settings,
  settingsDraft,
  testResult,
} from './schemas.ts';
import { channelView, healthView, kindView, settingsView } from './views.ts';

export const MANAGE: Need = { role: 'developer' };

const ALL = '/notification-channels';
const ONE = `${ALL}/{channelId}`;
const get = { method: 'get', needs: MANAGE } as const;
const post = { method: 'post', needs: MANAGE } as const;
const put = { method: 'put', needs: MANAGE } as const;
const remove = { method: 'delete', needs: MANAGE } as const;

export const channelRoutes = [
  route(
    { ...get, path: '/notification-health', summary: 'The channels that fail', needs: READ, response: healthReport },
    async ({ engine }) => {
      const setup = await readSetup(engine);
      const failing = (await readHealth(engine, setup)).filter(({ isFailing }) => isFailing);
      return { failing: failing.map(healthView), problems: [...setup.problems] };
    },
  ),
  route(
    {
      ...get,
      path: '/notification-channel-types',
      summary: 'The types of channel, and their settings',
      response: z.object({ types: z.array(channelKind) }),
    },
    async () => ({ types: channelTypes.map(kindView) }),
  ),
  route(
    { ...get, path: ALL, summary: 'List the channels', response: z.object({ channels: z.array(channel) }) },
    async ({ engine }) => {
      const setup = await readSetup(engine);
      const standings = await readHealth(engine, setup);
      return { channels: setup.channels.map((one) => channelView(one, standings)) };
    },
  ),
  route(
    { ...post, path: ALL, summary: 'Create a channel', body: channelDraft, response: channel, status: 201 },
    async ({ engine, body }) => viewOf(engine, await saveChannel(engine, draftOf(body))),
  ),
  route({ ...get, path: ONE, summary: 'Read a channel', response: channel }, async ({ engine, param }) =>
    viewOf(engine, await findChannel(engine, param('channelId'))),
  ),
  route(
    {
      ...put,
      path: ONE,
      summary: 'Replace a channel, keeping the secrets that are left out',
      body: channelDraft,
      response: channel,
    },
    async ({ engine, body, param }) => viewOf(engine, await saveChannel(engine, draftOf(body), param('channelId'))),
  ),
  route(
    { ...remove, path: ONE, summary: 'Delete a channel, its routes and its waiting messages', status: 204 },
    ({ engine, param }) => deleteChannel(engine, param('channelId')),
  ),
  route(
    { ...post, path: `${ONE}/test`, summary: 'Send a test message', response: testResult },
    async ({ engine, param }) => testChannel(engine, await findChannel(engine, param('channelId'))),
  ),
  route({ ...post, path: `${ONE}/retry`, summary: 'Try its waiting messages now', status: 204 }, ({ engine, param }) =>
    retryDeliveries(engine, param('channelId')),
  ),
  route(
    {
      ...remove,
      path: `${ONE}/pending`,
      summary: 'Discard its waiting messages and its last error',
      response: z.object({ discarded: count }),
    },
    async ({ engine, param }) => ({ discarded: await engine.store.outbox.discard(param('channelId')) }),
  ),
  route(
    { ...get, path: '/notification-settings', summary: 'Read the mail server', response: settings },
    async ({ engine }) => settingsView(await readSetup(engine)),
  ),
  route(
    {
      ...put,
      path: '/notification-settings',
      summary: 'Set or remove the mail server',
      body: settingsDraft,
      response: settings,
    },
    async ({ engine, body: { smtp } }) => {
      const server = smtp && { ...smtp, oauth: smtp.oauth ? snakeKeys(smtp.oauth as JsonObject) : null };
      await saveMailServer(engine, (server as JsonObject | null) ?? undefined);
      return settingsView(await readSetup(engine));
    },
  ),
];

/** What a read gave can be sent back as it is. */
function draftOf({ name, type, enabled, ...rest }: z.infer<typeof channelDraft>): ChannelDraft {
  const given = (rest[channelType(type).type] ?? null) as Json;
  if (!isObject(given)) throw new Refusal('invalid', `a ${type} channel needs its settings under "${type}"`);
  const written = Object.entries(given).filter(([key]) => !key.endsWith('Configured'));
  return { name, type, enabled, settings: Object.fromEntries(written) };
}

async function viewOf(engine: Engine, one: Channel): Promise<ChannelView> {
  return channelView(one, await readHealth(engine, await readSetup(engine)));
}
