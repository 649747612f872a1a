import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { type AddressInfo, connect, createServer as createTcpServer, type Server, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { connect as connectTls } from 'node:tls';
import { allowingLine, entryFor, hostOfUrl, isLoopback, parseHost } from '../../values/hosts.ts';
import type { Environment } from './home-paths.ts';

interface GatewayOptions {
  allows(host: string, port: number): boolean;
  /** Gets the entry of `sandbox.network` that would have allowed it. */
  onRefusal(entry: string): void;
  /** May name the user's own proxy, which this one then goes through. */
  readonly env: Environment;
}

/** The only way out of a sandbox that has no network. It lives in the keeper, and so outlives the engine. */
export class Gateway {
  private readonly servers: Server[] = [];
  private readonly sockets = new Set<Duplex>();

  constructor(private readonly options: GatewayOptions) {}

  /** Serves an HTTP proxy on a Unix socket, or else on a free port of loopback, which it returns. */
  async serveProxy(path?: string): Promise<number> {
    const server = createServer({ requestTimeout: 0 }, (asked, answer) => void this.relay(asked, answer));
    server.on('connect', (asked, near, head) => void this.tunnel(asked.url ?? '', near, head));
    await this.listen(server, path);
    return (server.address() as AddressInfo).port;
  }

  /** Joins each connection to a Unix socket with a port of this machine, whatever its protocol. */
  async forward(path: string, host: string, port: number): Promise<void> {
    const server = createTcpServer({ allowHalfOpen: true }, (near) => {
      this.dial(host, port).then(
        (far) => splice(near, far),
        () => near.destroy(),
      );
    });
    await this.listen(server, path);
  }

  /** The variables that send a command's requests to the proxy. Its own servers on loopback it reaches directly. */
  variables(port: number): Record<string, string> {
    const url = `http://127.0.0.1:${port}`;
    const values = { http_proxy: url, https_proxy: url, all_proxy: url, no_proxy: 'localhost,127.0.0.1,::1' };
    const upper = Object.entries(values).map(([name, value]) => [name.toUpperCase(), value]);
    return { ...values, ...Object.fromEntries(upper), NODE_USE_ENV_PROXY: '1' };
  }

  close(): void {
    for (const server of this.servers) server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private async listen(server: Server, path?: string): Promise<void> {
    this.servers.push(server.on('connection', (socket) => this.track(socket)));
    await once(server.listen(path ? { path } : { port: 0, host: '127.0.0.1' }), 'listening');
  }

  private track<S extends Duplex>(socket: S): S {
    this.sockets.add(socket);
    return socket.on('error', () => socket.destroy()).on('close', () => this.sockets.delete(socket));
  }

  /** The reason to give the client, if the host is refused. */
  private refusal(host: string, port: number): string | undefined {
    if (this.options.allows(host, port)) return undefined;
    const entry = entryFor(host, port);
    this.options.onRefusal(entry);
    return `Reprise's sandbox refused ${entry}. A person can allow it with ${allowingLine([entry])}\n`;
  }

  private async tunnel(target: string, near: Duplex, head: Buffer): Promise<void> {
    const { host, port = 443 } = parseHost(target) ?? {};
    const refusal = host && !host.startsWith('*') ? this.refusal(host, port) : 'That is not a host.\n';
    if (refusal || !host) return void near.end(`HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n${refusal}`);
    const far = await this.dial(host, port).catch(() => undefined);
    if (!far) return void near.end('HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\n\r\n');
    near.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    far.write(head);
    splice(near, far);
  }

  private async relay(asked: IncomingMessage, answer: ServerResponse): Promise<void> {
    const target = asked.url?.startsWith('http:') ? hostOfUrl(asked.url) : undefined;
    const refusal = target && parseHost(target.host) ? this.refusal(target.host, target.port) : 'That is not a URL.\n';
    if (refusal || !target) return void answer.writeHead(403).end(refusal);
    try {
      const url = new URL(asked.url ?? '');
      const proxy = this.upstream('http', target.host);
      const socket = await (proxy ? this.dialProxy(proxy) : this.dial(target.host, target.port));
      const headers = { ...asked.headers, host: url.host, connection: 'close', ...(proxy && loginTo(proxy)) };
      const path = proxy ? url.href : url.pathname + url.search;
      const onward = request({ method: asked.method, path, headers, createConnection: (): Socket => socket });
      answer.on('close', () => socket.destroy());
      onward.on('error', () => answer.destroy());
      const [reply] = (await once(asked.pipe(onward), 'response')) as [IncomingMessage];
      reply.on('error', () => answer.destroy()).pipe(answer.writeHead(reply.statusCode ?? 502, reply.rawHeaders));
    } catch {
      answer.destroy();
    }
  }

  private async dial(host: string, port: number): Promise<Socket> {
    const proxy = this.upstream('https', host);
    if (!proxy) return this.connected(connect({ host: host.replace(/^\[|\]$/g, ''), port, allowHalfOpen: true }));
    const socket = await this.dialProxy(proxy);
    const path = `${host}:${port}`;
    const headers = { host: path, ...loginTo(proxy) };
    const asking = request({ method: 'CONNECT', path, headers, createConnection: (): Socket => socket });
    const [reply, , head] = (await once(asking.end(), 'connect')) as [IncomingMessage, Socket, Buffer];
    if (reply.statusCode !== 200) throw new Error(`the proxy answered ${reply.statusCode}`);
    socket.unshift(head);
    return socket;
  }

  private dialProxy({ href, hostname: host, protocol }: URL): Promise<Socket> {
    const to = { host, port: hostOfUrl(href)?.port ?? 80 };
    return this.connected(protocol === 'https:' ? connectTls(to) : connect(to));
  }

  private async connected(socket: Socket): Promise<Socket> {
    await once(this.track(socket), 'connect');
    return socket;
  }

  private upstream(scheme: 'http' | 'https', host: string): URL | undefined {
    const { env } = this.options;
    const read = (name: string): string => env[name] ?? env[name.toUpperCase()] ?? '';
    const direct = read('no_proxy')
      .split(/[\s,]+/)
      .map((entry) => entry.replace(/^\*?\./, ''));
    if (isLoopback(host) || direct.some((entry) => entry === '*' || `.${host}`.endsWith(`.${entry}`))) return undefined;
    const written = read(`${scheme}_proxy`);
    const url = written.includes('://') ? written : `http://${written}`;
    return hostOfUrl(url) && new URL(url);
  }
}

function loginTo({ username, password }: URL): Record<string, string> {
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
  return username ? { 'proxy-authorization': `Basic ${login}` } : {};
}

function splice(near: Duplex, far: Duplex): void {
  near.on('error', () => far.destroy()).pipe(far);
  far.on('error', () => near.destroy()).pipe(near);
}
