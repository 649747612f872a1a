import { once } from 'node:events';
import type { Reprise } from './reprise.ts';

/** Starts a server on a free port, for as long as the demo lasts. Returns a link that logs in and opens the page. */
export async function serveCockpit(reprise: Reprise, page: string): Promise<{ link: string; stop(): void }> {
  const server = reprise.launch('server', '--quiet', '--port', '0');
  const stop = (): void => void server.kill();
  process.on('exit', stop);
  await Promise.race([once(server.stdout, 'data'), once(server, 'exit')]);
  if (server.exitCode !== null) process.exit(1);
  return { link: reprise.ask('keys', 'link', '--page', page), stop };
}
