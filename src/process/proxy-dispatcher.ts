import { type Dispatcher, EnvHttpProxyAgent } from 'undici';
import type { Variables } from '../values/scope.ts';

/** Sends requests through the proxy that these variables name, if any, except to this machine. */
export function proxiedBy(variables: Variables): Dispatcher {
  const [httpProxy, httpsProxy, direct] = ['http_proxy', 'https_proxy', 'no_proxy'].map(
    (name) => variables.get(name.toUpperCase()) || variables.get(name) || '',
  );
  return new EnvHttpProxyAgent({
    httpProxy,
    httpsProxy,
    noProxy: direct === '*' ? direct : `localhost,127.0.0.1,${direct}`,
  });
}
