/** An entry of `sandbox.network`. Without a port, it stands for every port. */
export interface HostPattern {
  /** Lower-case. `*.example.com` is every name under that one, and `*` is every host but this machine. */
  readonly host: string;
  readonly port?: number;
}

const ENTRY = /^(\*|(?:\*\.)?[\w-]+(?:\.[\w-]+)*|\[[\da-f:]+\])(?::(\d{1,5}))?$/;

export function parseHost(entry: string): HostPattern | undefined {
  const [, host, digits] = ENTRY.exec(entry.trim().toLowerCase()) ?? [];
  const port = digits === undefined ? undefined : Number(digits);
  return host === undefined || port === 0 || (port ?? 0) > 65_535 ? undefined : { host, port };
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(host);
}

export function allowsHost(patterns: readonly HostPattern[], host: string, port: number): boolean {
  const matches = (pattern: string): boolean => {
    if (isLoopback(host)) return isLoopback(pattern);
    return pattern.startsWith('*') ? host.endsWith(pattern.slice(1)) : host === pattern;
  };
  return patterns.some((pattern) => (pattern.port ?? port) === port && matches(pattern.host));
}

/** The host and port that a URL names, if it is one. */
export function hostOfUrl(text: string): Required<HostPattern> | undefined {
  if (!/^https?:\/\//.test(text) || !URL.canParse(text)) return undefined;
  const { hostname, port, protocol } = new URL(text);
  return { host: hostname, port: Number(port) || (protocol === 'https:' ? 443 : 80) };
}

/** The entry of `sandbox.network` that allows this host. */
export function entryFor(host: string, port: number): string {
  return (port === 80 || port === 443) && !isLoopback(host) ? host : `${host}:${port}`;
}

/** The line to put in a workflow to allow these entries. */
export function allowingLine(entries: readonly string[]): string {
  return `sandbox: {network: [${entries.map((entry) => JSON.stringify(entry)).join(', ')}]}`;
}
