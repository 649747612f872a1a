import { once } from 'node:events';
import { createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/**
 * Runs each probe as a step, first in the sandbox and then, as a control, outside. Returns the names of those that
 * succeeded in each. The scratch directory is shown, since the sandbox's own /tmp would otherwise hide all of it.
 */
export async function probe(box, probes, { sandbox = {}, root = 'working_dir: <root>/repo', env = {} } = {}) {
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
    { env },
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
