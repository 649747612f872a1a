import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { allowsHost, type HostPattern, isLoopback } from '../../values/hosts.ts';
import { unlessMissing } from '../files.ts';
import { findProgram, socketScope } from './availability.ts';
import type { Confinement } from './mechanism.ts';

export interface LinuxNetwork {
  /** For bubblewrap. */
  readonly args: readonly string[];
  /** Words to put before the sandbox's first process, and lines for its script. */
  readonly prefix: readonly string[];
  readonly setUp: readonly string[];
  readonly env: Readonly<Record<string, string>>;
}

const SOCKETS = '/run/reprise/sockets';
/** Any port would do in a network of its own. This one is above those that Linux hands out. */
const PROXY_PORT = 61_080;
/** How often the script looks whether the relays listen before it gives up, which takes several seconds. */
const MAX_TRIES = 200_000;

/**
 * An open network is this machine's own. A limited one is a loopback of its own, on which socat relays the proxy's port
 * and each allowed port of this machine to the keeper.
 */
export async function linuxNetwork(launch: Confinement): Promise<LinuxNetwork> {
  const { network, scratch, openGateway, onClose, log } = launch;
  const scope = network ? undefined : socketScope();
  if (scope) return { args: [], prefix: scope, setUp: [], env: {} };
  if (!network) log('sharing the network safely needs Linux 6.12 and perl, so other hosts are reached through a proxy');

  const patterns = network ?? [{ host: '*' }, ...listeningPorts().map((port) => ({ host: 'localhost', port }))];
  const dir = join(scratch, 'net');
  mkdirSync(dir);
  const forwarded = localPorts(patterns);
  // A socket's path may have only 107 bytes, which a long TMPDIR would use up.
  const fd = openSync(dir, 'r');
  onClose(() => closeSync(fd));
  const gateway = await openGateway((host, port) => allowsHost(patterns, host, port));
  await gateway.serveProxy(`/proc/self/fd/${fd}/${PROXY_PORT}`);
  for (const [port, host] of forwarded) await gateway.forward(`/proc/self/fd/${fd}/${port}`, host, port);
  return {
    args: ['--unshare-net', '--ro-bind', dir, SOCKETS],
    prefix: [],
    setUp: relayLines([PROXY_PORT, ...forwarded.keys()]),
    env: gateway.variables(PROXY_PORT),
  };
}

function localPorts(patterns: readonly HostPattern[]): Map<number, string> {
  const local = patterns.filter(({ host, port = 0 }) => isLoopback(host) && port >= 1024 && port !== PROXY_PORT);
  return new Map(local.map(({ host, port = 0 }) => [port, host]));
}

/** The command must not start before the relays listen, which shows in the kernel's count of TCP sockets. */
function relayLines(ports: readonly number[]): string[] {
  const socat = `'${findProgram('socat')}' -t 3600`;
  const listening = `{ read -r _; read -r _ _ count _; } </proc/net/sockstat; [ "$count" -ge ${ports.length} ]`;
  return [
    ...ports.map(
      (port) =>
        `${socat} TCP4-LISTEN:${port},bind=127.0.0.1,fork,backlog=256 UNIX-CONNECT:${SOCKETS}/${port} >/dev/null 2>&1 &`,
    ),
    // In a subshell, so that the command's own variables stay as they are.
    `(tries=0; until ${listening}; do [ $((tries += 1)) -lt ${MAX_TRIES} ] || exit 1; done) ||`,
    '{ echo socat did not listen >&2; exit 1; }',
  ];
}

/** In the kernel's tables a listening socket has no remote address, and the state 0A. */
function listeningPorts(): number[] {
  const tables = ['tcp', 'tcp6'].map((name) => unlessMissing(() => readFileSync(`/proc/net/${name}`, 'utf8')));
  return Array.from(tables.join('\n').matchAll(/:([\dA-F]{4}) 0+:0000 0A /g), ([, port = '']) =>
    Number.parseInt(port, 16),
  );
}
