import * as z from 'zod';
import { count } from '../../api/schemas/common.ts';
import { channelType, channelTypes } from '../../notify/channels/table.ts';
import { type Channel, snakeKeys } from '../../notify/setup.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import {
  type ChannelDraft,
  deleteChannel,
  findChannel,
  replaceChannel,
  saveChannel,
} from '../../services/notifications/edit-channels.ts';
import { saveMailServer } from '../../services/notifications/edit-mail-server.ts';
import { discardDeliveries, readHealth, retryDeliveries } from '../../services/notifications/health.ts';
import { readSetup } from '../../services/notifications/read-setup.ts';
import { testChannel } from '../../services/notifications/send-test.ts';
import { Refusal } from '../../values/failure.ts';
import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { repeatableId } from '../idempotency.ts';
import { type Need, READ, route } from '../route.ts';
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

export const channelRoutes = [
  route(
    'GET /notification-health',
    { summary: 'The channels that fail', needs: READ, response: healthReport },
    async ({ engine }) => {
      const setup = await readSetup(engine);
      const failing = (await readHealth(engine, setup)).filter(({ isFailing }) => isFailing);
      return { failing: failing.map(healthView), problems: [...setup.problems] };
    },
  ),
  route(
    'GET /notification-channel-types',
    {
      summary: 'The types of channel, and their settings',
      needs: MANAGE,
      response: z.object({ types: z.array(channelKind) }),
    },
    async () => ({ types: channelTypes.map(kindView) }),
  ),
  route(
    `GET ${ALL}`,
    { summary: 'List the channels', needs: MANAGE, response: z.object({ channels: z.array(channel) }) },
    async ({ engine }) => {
      const setup = await readSetup(engine);
      const standings = await readHealth(engine, setup);
      return { channels: setup.channels.map((one) => channelView(one, setup, standings)) };
    },
  ),
  route(
    `POST ${ALL}`,
    {
      summary: 'Create a channel',
      needs: MANAGE,
      body: channelDraft,
      response: channel,
      status: 201,
      isRepeatable: true,
    },
    async (call) => viewOf(call.engine, await saveChannel(call.engine, draftOf(call.body), repeatableId(call))),
  ),
  route(`GET ${ONE}`, { summary: 'Read a channel', needs: MANAGE, response: channel }, async ({ engine, param }) =>
    viewOf(engine, await findChannel(engine, param('channelId'))),
  ),
  route(
    `PUT ${ONE}`,
    {
      summary: 'Replace a channel, keeping the secrets that are left out',
      needs: MANAGE,
      body: channelDraft,
      response: channel,
    },
    async ({ engine, body, param }) => viewOf(engine, await replaceChannel(engine, draftOf(body), param('channelId'))),
  ),
  route(
    `DELETE ${ONE}`,
    { summary: 'Delete a channel, its routes and its waiting messages', needs: MANAGE, status: 204 },
    ({ engine, param }) => deleteChannel(engine, param('channelId')),
  ),
  route(
    `POST ${ONE}/test`,
    { summary: 'Send a test message', needs: MANAGE, response: testResult },
    async ({ engine, param }) => testChannel(engine, await findChannel(engine, param('channelId'))),
  ),
  route(
    `POST ${ONE}/retry`,
    { summary: 'Try its waiting messages now', needs: MANAGE, status: 204 },
    ({ engine, param }) => retryDeliveries(engine, param('channelId')),
  ),
  route(
    `DELETE ${ONE}/pending`,
    {
      summary: 'Discard its waiting messages and its last error',
      needs: MANAGE,
      response: z.object({ discarded: count }),
    },
    async ({ engine, param }) => ({ discarded: await discardDeliveries(engine, param('channelId')) }),
  ),
  route(
    'GET /notification-settings',
    { summary: 'Read the mail server', needs: MANAGE, response: settings },
    async ({ engine }) => settingsView(await readSetup(engine)),
  ),
  route(
    'PUT /notification-settings',
    { summary: 'Set or remove the mail server', needs: MANAGE, body: settingsDraft, response: settings },
    async ({ engine, body: { smtp } }) => {
      const server = smtp && { ...smtp, oauth: smtp.oauth ? snakeKeys(smtp.oauth as JsonObject) : null };
      await saveMailServer(engine, (server as JsonObject | null) ?? undefined);
      return settingsView(await readSetup(engine));
    },
  ),
];

/** Accepts a channel exactly as a GET returned it. */
function draftOf({ name, type, enabled, ...rest }: z.infer<typeof channelDraft>): ChannelDraft {
  const given = (rest[channelType(type).type] ?? null) as Json;
  if (!isObject(given)) throw new Refusal('invalid', `a ${type} channel needs its settings under "${type}"`);
  const written = Object.entries(given).filter(([key]) => !key.endsWith('Configured'));
  return { name, type, enabled, settings: Object.fromEntries(written) };
}

async function viewOf(engine: Engine, one: Channel): Promise<ChannelView> {
  const setup = await readSetup(engine);
  return channelView(one, setup, await readHealth(engine, setup));
}
