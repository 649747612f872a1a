import { timeText } from '../../values/time-text.ts';
import { authorise } from '../guards/caller.ts';
import { metricsText } from '../metrics.ts';
import { READ, route } from '../route.ts';
import { health } from '../schemas/common.ts';

export const systemRoutes = [
  route(
    { method: 'get', path: '/health', summary: 'Whether the server is up', needs: 'public', response: health },
    async ({ api, engine, c }) => {
      const isHealthy = await engine.store.schedulers().then(Boolean, () => false);
      const now = Date.now();
      const body = { version: api.version, uptime: Math.floor((now - api.startedAt) / 1000), timestamp: timeText(now) };
      return isHealthy ? { status: 'healthy' as const, ...body } : c.json({ status: 'unhealthy', ...body }, 503);
    },
  ),

  route(
    {
      method: 'get',
      path: '/metrics',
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
