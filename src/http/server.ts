import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createPlainServer, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import manifest from '../../package.json' with { type: 'json' };
import type { Engine } from '../runtime/context/engine.ts';
import { checkedOidcSettings } from '../services/access/oidc/set-up.ts';
import type { ServerSettings } from '../settings/server-settings.ts';
import { Failure, hasCode, messageOf } from '../values/failure.ts';
import { createApp } from './app.ts';
import { LoginThrottle } from './guards/login-throttle.ts';

export interface Listening {
  /** With the port that it got. */
  readonly settings: ServerSettings;
  readonly isLoopback: boolean;
  close(): Promise<void>;
}

/** How long requests that are under way may take to finish. Event streams never do. */
const CLOSING_MS = 1000;

export async function listen(engine: Engine, settings: ServerSettings): Promise<Listening> {
  const { host, port } = settings;
  const { address } = await lookup(host).catch((error) => {
    throw new Failure(`cannot listen on ${host}: ${messageOf(error)}`);
  });
  const isLoopback = /^(::1$|(::ffff:)?127\.)/.test(address);
  checkAccess(settings, isLoopback);

  const app = createApp({
    engine,
    settings,
    oidc: await checkedOidcSettings(engine, settings),
    version: manifest.version,
    startedAt: Date.now(),
    loginThrottle: new LoginThrottle(),
  });
  // The adapter's own Request and Response must not replace those that steps and models use in this process.
  const server = createServer(settings).on('request', getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await once(server.listen(port, address), 'listening').catch((error) => {
    const reason = hasCode(error, 'EADDRINUSE') ? 'the port is in use; choose another with --port' : messageOf(error);
    throw new Failure(`cannot listen on ${host}:${port}: ${reason}`);
  });
  return {
    settings: { ...settings, port: (server.address() as AddressInfo).port },
    isLoopback,
    async close(): Promise<void> {
      const cutOff = setTimeout(() => server.closeAllConnections(), CLOSING_MS);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(cutOff);
    },
  };
}

function checkAccess({ authMode, basic, host }: ServerSettings, isLoopback: boolean): void {
  if (authMode === 'none' && !isLoopback) {
    throw new Failure(
      `auth.mode "none" is refused on ${host}: anyone who reaches the port could run commands. ` +
        'Listen on 127.0.0.1, or use auth.mode "builtin"',
    );
  }
  if (authMode === 'basic' && !(basic.username && basic.password)) {
    throw new Failure('auth.mode "basic" needs auth.basic.username and auth.basic.password');
  }
}

function createServer({ tls: { certFile, keyFile } }: ServerSettings): Server {
  if (!certFile && !keyFile) return createPlainServer();
  if (!certFile || !keyFile) throw new Failure('HTTPS needs both tls.cert_file and tls.key_file');
  try {
    return createTlsServer({ cert: readFileSync(certFile), key: readFileSync(keyFile) });
  } catch (error) {
    throw new Failure(`cannot use tls.cert_file and tls.key_file: ${messageOf(error)}`);
  }
}
