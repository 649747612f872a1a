import type { LookupFunction } from 'node:net';
import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import type { Variables } from '../../values/scope.ts';
import { isLoopbackHost } from './url.ts';

/** The connections for one request: through the proxy that the host's variables name, unless it is to loopback. */
export function dispatcherFor(url: URL, host: Variables, skipsTlsCheck: boolean): Dispatcher {
  if (isLoopbackHost(url.hostname)) return new Agent(connectionOptions(skipsTlsCheck));
  return proxyingDispatcher(host, skipsTlsCheck);
}

/** `lookup` resolves the hosts that bypass the proxy. */
export function proxyingDispatcher(host: Variables, skipsTlsCheck: boolean, lookup?: LookupFunction): Dispatcher {
  const setting = (name: string): string => host.get(name.toUpperCase()) || host.get(name) || '';
  const proxy = (name: string): string => setting(name).replace(/^(?!$|\w+:\/\/)/, 'http://');
  return new EnvHttpProxyAgent({
    ...connectionOptions(skipsTlsCheck, lookup),
    proxyTunnel: false,
    httpProxy: proxy('http_proxy'),
    httpsProxy: proxy('https_proxy'),
    noProxy: setting('no_proxy'),
  });
}

/** Connections that use no proxy. */
export function directDispatcher(lookup?: LookupFunction): Dispatcher {
  return new Agent({ connect: { lookup } });
}

/** The request's own deadline is the only limit on a slow reply. */
function connectionOptions(skipsTlsCheck: boolean, lookup?: LookupFunction): Agent.Options {
  return {
    headersTimeout: 0,
    bodyTimeout: 0,
    connect: { timeout: 30_000, rejectUnauthorized: !skipsTlsCheck, lookup },
  };
}
