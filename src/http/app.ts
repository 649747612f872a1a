import { OpenAPIHono } from '@hono/zod-openapi';
import { Refusal } from '../values/failure.ts';
import { answerError } from './errors.ts';
import { safeHeaders } from './guards/headers.ts';
import { knownHostsOnly, ownOriginsOnly } from './guards/origin.ts';
import { noSandboxedCallers } from './guards/sandbox.ts';
import { mountMcp } from './mcp.ts';
import { mountRoute } from './mount.ts';
import { mountOidc } from './oidc.ts';
import { servePage } from './pages.ts';
import { API_PREFIX, type Api, type HttpContext, type HttpEnv, READ, type Route, route } from './route.ts';
import { routeGroups } from './route-groups.ts';

export function createApp(api: Api): OpenAPIHono<HttpEnv> {
  const { basePath, headless } = api.settings;
  const app = new OpenAPIHono<HttpEnv>();
  app.onError((error, c) => answerError(api.engine, c, error));
  app.use(safeHeaders, noSandboxedCallers(api), knownHostsOnly(api.settings), ownOriginsOnly(api.settings));

  for (const [group, routes] of Object.entries(routeGroups)) {
    for (const each of routes) mountRoute(app, api, group, each);
  }
  mountRoute(app, api, 'System', documentRoute(app, api));
  app.all(`${basePath}/api/*`, noSuchRoute);
  mountMcp(app, api);
  mountOidc(app, api);

  if (!headless) app.get(`${basePath}/*`, (c) => servePage(api, c));
  if (!headless && basePath) app.get('/', (c) => c.redirect(`${basePath}/`));
  app.all('*', noSuchRoute);
  return app;
}

function noSuchRoute(c: HttpContext): never {
  throw new Refusal('not-found', `there is no route ${c.req.method} ${c.req.path}`);
}

function documentRoute(app: OpenAPIHono<HttpEnv>, { settings, version }: Api): Route {
  const scheme = settings.authMode === 'basic' ? 'basic' : 'bearer';
  app.openAPIRegistry.registerComponent('securitySchemes', scheme, { type: 'http', scheme });
  const heading = {
    openapi: '3.1.0',
    info: { title: 'Reprise', version },
    servers: [{ url: settings.basePath + API_PREFIX }],
    security: settings.authMode === 'none' ? [] : [{ [scheme]: [] }],
  };
  return route(
    'GET /openapi.json',
    { summary: 'This document', needs: READ, produces: 'application/json' },
    async ({ c }) => c.json(app.getOpenAPI31Document(heading) as object),
  );
}
