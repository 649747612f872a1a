import type { Rule } from './policy.ts';

export interface ProfileFacts {
  /** With real paths, the deepest last. */
  readonly rules: readonly Rule[];
  /** Where Unix sockets may be reached. */
  readonly socketDirs: readonly string[];
  /** The ports of this machine that may be reached. Absent when the network is open. */
  readonly ports?: readonly number[];
  readonly serverPort?: number;
}

/** What ordinary programs ask of the system: users, names, certificates, logs, and the keychain with the agent's login. */
const SERVICES = [
  ...['system.opendirectoryd.libinfo', 'system.opendirectoryd.membership', 'system.notification_center', 'logd'],
  ...['system.logger', 'bsd.dirhelper', 'SystemConfiguration.configd', 'SystemConfiguration.DNSConfiguration'],
  ...['SecurityServer', 'securityd.xpc', 'trustd', 'trustd.agent', 'ocspd', 'FSEvents', 'networkd'],
];

/** A profile in Seatbelt's language, where the last rule that matches decides. */
export function seatbeltProfile({ rules, socketDirs, ports, serverPort }: ProfileFacts): string {
  const remote = (port: number | '*', host = 'localhost'): string => `(remote ip "${host}:${port}")`;
  return [
    '(version 1)',
    '(deny default)',
    '(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty system-socket file-read*)',
    '(allow signal process-info* (target same-sandbox))',
    '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
    `(allow mach-lookup ${SERVICES.map((name) => `(global-name "com.apple.${name}")`).join(' ')})`,
    '(allow file-write-data file-ioctl (regex #"^/dev/(null|zero|ptmx|fd/[0-9]+|stdout|stderr|dtracehelper)$"))',
    ...rules.flatMap(fileRules),
    '(allow network-bind network-inbound (local ip "localhost:*"))',
    ...socketDirs.map((dir) => `(allow network-bind network-outbound ${subpath(dir)})`),
    ports
      ? `(allow network-outbound ${ports.map((port) => remote(port)).join(' ')})`
      : `(allow network-outbound ${remote('*', '*')} (literal "/private/var/run/mDNSResponder"))`,
    ...(serverPort ? [`(deny network-outbound ${remote(serverPort)})`] : []),
  ].join('\n');
}

/** Metadata stays readable, or nothing could be reached through a hidden directory. */
function fileRules({ path, access }: Rule): string[] {
  const reads = access === 'hidden' || access === 'temporary' ? 'deny' : 'allow';
  const writes = access === 'write' ? 'allow' : 'deny';
  return [
    `(${reads} file-read-data file-read-xattr ${subpath(path)})`,
    `(${writes} file-write* ${subpath(path)})`,
    // A writable directory cannot itself be swapped for a link.
    ...(access === 'write' ? [`(deny file-write-unlink (literal ${JSON.stringify(path)}))`] : []),
  ];
}

function subpath(path: string): string {
  return `(subpath ${JSON.stringify(path)})`;
}
