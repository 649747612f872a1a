import * as z from 'zod';
import { type NotificationRoute, type RuleScope, scopeOf } from '../../notify/rules.ts';
import { defaultEvents, eventNamed } from '../../run/notice.ts';
import { findWorkflow, withoutExtension } from '../../runtime/definition/directory.ts';
import { newId } from '../../runtime/host/ids.ts';
import { deleteRules, saveRules } from '../../services/notifications/edit-rules.ts';
import { readSetup } from '../../services/notifications/read-setup.ts';
import { testRules } from '../../services/notifications/send-test.ts';
import { type Call, type Route, route } from '../route.ts';
import { MANAGE } from './channels.ts';
import { event, type RulesDraft, rules, rulesDraft, testResult } from './schemas.ts';
import { rulesView } from './views.ts';

const OF_WORKFLOW = '/dags/{fileName}/notifications';

export const ruleRoutes = [
  route(
    'GET /notification-routes',
    { summary: 'The rules of every scope', needs: MANAGE, response: z.object({ scopes: z.array(rules) }) },
    async ({ engine }) => {
      const setup = await readSetup(engine);
      const scopes = new Set([scopeOf({}), ...setup.rules.map(({ scope }) => scope).sort()]);
      return { scopes: [...scopes].map((scope) => rulesView(setup, scope)) };
    },
  ),
  ...scopeRoutes('/notification-routes/global', 'the global', () => scopeOf({})),
  ...scopeRoutes('/notification-routes/workspaces/{workspaceName}', "a workspace's", ({ param }) =>
    scopeOf({ workspace: param('workspaceName') }),
  ),
  ...scopeRoutes(OF_WORKFLOW, "a workflow's", ({ c, engine, param }) => {
    // The rules of a file that has gone can still be removed.
    const isRemoval = c.req.method === 'DELETE';
    return scopeOf({
      workflow: isRemoval ? withoutExtension(param('fileName')) : findWorkflow(engine.host, param('fileName')).fileName,
    });
  }),
  route(
    `POST ${OF_WORKFLOW}/test`,
    {
      summary: "Send a test message to each of a workflow's channels",
      needs: MANAGE,
      body: z.object({ eventType: event.optional() }),
      response: z.object({ results: z.array(testResult) }),
    },
    async ({ engine, param, body }) => ({
      results: await testRules(engine, param('fileName'), eventNamed(body.eventType)),
    }),
  ),
];

function scopeRoutes(path: string, whose: string, scopeIn: (call: Call) => RuleScope): Route[] {
  return [
    route(`GET ${path}`, { summary: `Read ${whose} rules`, needs: MANAGE, response: rules }, async (call) =>
      rulesView(await readSetup(call.engine), scopeIn(call)),
    ),
    route(
      `PUT ${path}`,
      { summary: `Replace ${whose} rules`, needs: MANAGE, body: rulesDraft, response: rules },
      async (call) => {
        const { engine, body } = call;
        const scope = scopeIn(call);
        const inheritGlobal = body.inheritGlobal && scope !== scopeOf({});
        await saveRules(engine, { scope, enabled: body.enabled, inheritGlobal, routes: body.routes.map(routeOf) });
        return rulesView(await readSetup(engine), scope);
      },
    ),
    route(`DELETE ${path}`, { summary: `Remove ${whose} rules`, needs: MANAGE, status: 204 }, (call) =>
      deleteRules(call.engine, scopeIn(call)),
    ),
  ];
}

function routeOf({ id, channelId, enabled, events }: RulesDraft['routes'][number]): NotificationRoute {
  return {
    id: id || newId(),
    channelId,
    enabled,
    events: events?.flatMap((name) => eventNamed(name) ?? []) ?? defaultEvents,
  };
}
