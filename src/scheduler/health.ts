import { once } from 'node:events';
import { createServer } from 'node:http';
import { logMessage } from '../runtime/context/background-task.ts';
import type { Engine } from '../runtime/context/engine.ts';
import { messageOf } from '../values/failure.ts';

/** Serves `GET /health` on loopback until the signal aborts. It is optional, so a port in use is only a warning. */
export async function serveHealth(
  engine: Engine,
  signal: AbortSignal,
  port = engine.host.settings.scheduler.port,
): Promise<void> {
  if (port === 0) return;
  const server = createServer((request, response) => {
    const isHealth = request.url?.split('?')[0] === '/health';
    response.writeHead(isHealth ? 200 : 404, { 'content-type': 'application/json', connection: 'close' });
    response.end(JSON.stringify(isHealth ? { status: 'healthy' } : { message: 'not found' }));
  });
  signal.addEventListener('abort', () => server.closeAllConnections());
  try {
    await once(server.listen({ host: '127.0.0.1', port, signal }), 'listening', { signal });
  } catch (error) {
    const role = engine.cluster?.site.workerId ? 'worker' : 'scheduler';
    if (!signal.aborted) logMessage(engine, 'warn', `this ${role} has no health endpoint: ${messageOf(error)}`);
  }
}
