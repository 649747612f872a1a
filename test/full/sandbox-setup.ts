import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { onTestFinished } from 'vitest';
import { command } from '../support/sandbox.ts';

/**
 * Runs each probe as a step, first in the sandbox and then, as a control, outside. Returns the names of those that
 * succeeded in each. The scratch directory is shown, since the sandbox's own /tmp would otherwise hide all of it.
 */
export async function probe(
  box,
  probes,
  { sandbox = {}, root = 'working_dir: <root>/repo', program = undefined } = {},
) {
  const script = Object.entries(probes)
    .map(([name, command]) => `if (${command}) >/dev/null 2>&1; then echo ${name}; fi`)
    .join('\n');
  const setting = { ...sandbox, read: [box.root, ...(sandbox.read ?? [])] };
  const { code, stderr } = await box.start(
    `
type: chain
${root}
sandbox: ${JSON.stringify(setting)}
artifacts: { enabled: true }
steps:
  - { id: inside, run: ${JSON.stringify(script)}, sandbox: true, stdout: <root>/inside }
  - { id: outside, run: ${JSON.stringify(script)}, stdout: <root>/outside }
`,
    [],
    { program },
  );
  if (code !== 0) throw new Error(stderr);
  return { inside: box.lines('inside'), outside: box.lines('outside') };
}

/** A server of the test's own that greets whoever connects. Returns its port, if it has one. */
export async function greeter(address) {
  const server = createServer((socket) => socket.on('error', () => {}).end('hello\n'));
  await once(server.listen(address), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

export const greets = (address) => `socat -u ${address} - | grep hello`;

/** An HTTP proxy that answers every request itself, in a tunnel too. Returns its port. */
export async function website(page = 'hello\n') {
  const server = createHttpServer((_, response) => response.end(page));
  server.on('connect', (_, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.once('data', () => socket.end('HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nhello\n')).on('error', () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** An entry of `env`. `network` lets an agent reach its real service, so that is sent to a proxy which goes nowhere. */
export const deadEnd = async () => `https_proxy: "http://127.0.0.1:${await website()}"`;

/** The words that start the command on a machine whose programs of these names are these scripts. */
export function withPrograms(box, scripts) {
  const mounts = Object.entries(scripts).flatMap(([name, script]) => [
    '--ro-bind',
    box.program(`other-${name}`, script),
    `/usr/bin/${name}`,
  ]);
  return ['bwrap', '--dev-bind', '/', '/', ...mounts, process.execPath, command()];
}

/** As on Debian 12 or Ubuntu 24.04: bubblewrap has no overlays, and Landlock cannot scope sockets. */
export function onOldLinux(box) {
  box.sh('cp /usr/bin/bwrap real-bwrap');
  const bwrap = `case "$*" in *--overlay-src*) exit 1;; esac; exec <root>/real-bwrap "$@"`;
  return withPrograms(box, { bwrap, perl: 'exit 1' });
}
