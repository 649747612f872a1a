import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** The opt-ins that a channel needs to reach a receiver. */
export const LOCAL = { allowInsecureHttp: true, allowPrivateNetwork: true };

/** A real HTTP server on loopback. `answer` gives a status, or `[status, headers, body]`, or nothing to hang. */
export async function receiver(answer = (_request) => 200) {
  const self = { answer, requests: [], accepted: [], url: '', port: 0 };
  const server = createServer(async (incoming, response) => {
    const raw = await text(incoming);
    const request = { path: incoming.url, headers: incoming.headers, raw, body: JSON.parse(raw) };
    self.requests.push(request);
    const [status, headers, body] = [self.answer(request)].flat();
    if (status === 200) self.accepted.push(request);
    if (status) response.writeHead(status, headers).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const { port } = server.address();
  return Object.assign(self, { port, url: `http://127.0.0.1:${port}` });
}
