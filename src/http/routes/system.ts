import { health } from '../../api/schemas/common.ts';
import { isStoreUp } from '../../services/engine/open-engine.ts';
import { timeText } from '../../values/time.ts';
import { authorise } from '../guards/caller.ts';
import { metricsText } from '../metrics.ts';
import { READ, route } from '../route.ts';

export const systemRoutes = [
  route(
    'GET /health',
    { summary: 'Whether the server is up', needs: 'public', response: health },
    async ({ api, engine, c }) => {
      const isHealthy = await isStoreUp(engine);
      const now = Date.now();
      const body = { version: api.version, uptime: Math.floor((now - api.startedAt) / 1000), timestamp: timeText(now) };
      return isHealthy ? { status: 'healthy' as const, ...body } : c.json({ status: 'unhealthy', ...body }, 503);
    },
  ),

  route(
    'GET /metrics',
    {
      summary: 'Prometheus metrics; they need a credential unless the `metrics` setting is `public`',
      needs: 'public',
      produces: 'text/plain',
    },
    async ({ api, c }) => {
      if (!api.settings.metricsArePublic) await authorise(api, c, READ);
      return c.body(await metricsText(api), 200, { 'Content-Type': 'text/plain; version=0.0.4; charset=utf-8' });
    },
  ),
];
