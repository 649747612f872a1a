import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { COMMAND, type Scratch } from './scratch.ts';
import type { Usage } from './served.ts';

export interface Served {
  readonly url: string;
  readonly token: string;
  /** A GET below `/api/v1`, which must succeed. */
  get(path: string): Promise<Response>;
  json<T>(path: string): Promise<T>;
  usage(): Promise<Usage>;
}

/** Has `reprise server` serve the scratch home meanwhile, and calls it with a login. */
export async function withServer<T>(scratch: Scratch, use: (server: Served) => Promise<T>): Promise<T> {
  const probe = join(import.meta.dirname, 'usage.cjs');
  const child = spawn(process.execPath, ['--require', probe, COMMAND, 'server', '--port', '0'], {
    cwd: scratch.dir,
    env: scratch.env,
    stdio: ['ignore', 'pipe', 'ignore', 'ipc'],
  });
  const exited = once(child, 'exit');
  try {
    const [printed] = await Promise.race([once(child.stdout ?? child, 'data'), exited]);
    const [, url, link] = /(\S+)\/login#(\S+)/.exec(String(printed)) ?? [];
    if (!link) throw new Error('the server printed no login link');
    const login = await fetch(`${url}/api/v1/auth/link`, { method: 'POST', body: JSON.stringify({ token: link }) });
    const { token } = (await login.json()) as { token: string };
    const get = async (path: string): Promise<Response> => {
      const response = await fetch(`${url}/api/v1${path}`, { headers: { Authorization: `Bearer ${token}` } });
      if (!response.ok) throw new Error(`GET ${path}: ${response.status} ${await response.text()}`);
      return response;
    };
    return await use({
      url: url ?? '',
      token,
      get,
      json: async <Body>(path: string): Promise<Body> => (await (await get(path)).json()) as Body,
      async usage(): Promise<Usage> {
        child.send('usage');
        return (await once(child, 'message'))[0];
      },
    });
  } finally {
    child.kill();
    await exited;
  }
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}
