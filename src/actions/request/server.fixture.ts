import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export type Received = Pick<IncomingMessage, 'method' | 'url' | 'headers'> & { body: Buffer };

/** A loopback server for one test, which records what it receives. */
export async function serve(
  answer: (response: ServerResponse, request: Received) => unknown,
  server: Server = createServer(),
) {
  const requests: Received[] = [];
  server.on('request', async (incoming, response) => {
    const { method, url, headers } = incoming;
    const request = { method, url, headers, body: await buffer(incoming) };
    requests.push(request);
    response.sendDate = false;
    answer(response, request);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, url: `http://${host}`, requests };
}
