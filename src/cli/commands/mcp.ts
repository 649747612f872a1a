import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { loadServerSettings } from '../../settings/server-settings.ts';
import type { Invocation } from '../invocation.ts';

export async function mcp(call: Invocation): Promise<number> {
  const settings = loadServerSettings(call.host.settings, call.host.variables);
  if (!call.flags.has('behind-relay')) return relay();
  const { serveOnStdio } = await import('../../mcp/transports/stdio.ts');
  await serveOnStdio(await call.openEngine({ log: call.logEntry }), settings, { ...call.actor, role: 'admin' });
  return 0;
}

/**
 * A client ends its server with a signal, often one that cannot be caught. So the process that it starts only passes
 * bytes to a detached one, which does the work and can go on with the runs that it drives.
 */
async function relay(): Promise<number> {
  const worker = spawn(process.execPath, [...process.argv.slice(1), '--behind-relay'], { detached: true });
  const exited = once(worker, 'close');
  process.stdin.pipe(worker.stdin).on('error', () => {});
  worker.stdout.pipe(process.stdout);
  worker.stderr.pipe(process.stderr);
  const hungUp = Promise.all([once(process.stdin, 'end'), once(worker.stdout, 'end')]);
  return Promise.race([exited.then(([code]) => (code === 0 ? 0 : 1)), hungUp.then(() => 0)]);
}
