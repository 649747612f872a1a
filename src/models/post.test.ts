import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { say } from '../../test/support/model-script.ts';
import { scripted, serve } from './models.fixture.ts';

test("a request goes through the engine's proxy, unless it is for this machine", async () => {
  const server = await serve(say('Hi'));
  const { port } = new URL(server.url);
  const tunnels = [];
  const proxy = createServer().on('connect', (request, socket) => {
    tunnels.push(request.url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(Number(port), '127.0.0.1')).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    proxy.close();
    vi.unstubAllEnvs();
  });
  vi.stubEnv('http_proxy', `http://127.0.0.1:${proxy.address().port}`);
  vi.stubEnv('no_proxy', '');

  await (await scripted([], { base_url: server.url })).ask();
  expect(tunnels).toEqual([]);
  // The same server, under an address that is not recognised as loopback.
  await (await scripted([], { base_url: `http://[::ffff:7f00:1]:${port}` })).ask();
  expect(tunnels).toEqual([`[::ffff:7f00:1]:${port}`]);
  expect(server.requests).toHaveLength(2);
});
