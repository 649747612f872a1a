import { once } from 'node:events';
import { createServer } from 'node:http';
import type { Engine } from '../engine/engine.ts';
import { messageOf } from '../values/failure.ts';
import { say } from './duty.ts';

/** Answers `GET /health` on loopback until the signal aborts. A process works as well without, so a taken port is no error. */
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
    if (!signal.aborted)
      say(
        engine,
        'warn',
        `this ${engine.site?.workerId ? 'worker' : 'scheduler'} has no health endpoint: ${messageOf(error)}`,
      );
  }
}
