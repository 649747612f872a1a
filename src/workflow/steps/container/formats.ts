import { Failure } from '../../../values/failure.ts';

export interface Volume {
  readonly source: string;
  readonly target: string;
  readonly mode: string;
  /** The source is a path, and not the name of a volume. */
  readonly isBind: boolean;
}

export function parseVolume(text: string): Volume {
  const [, source, target, mode = 'rw'] = /^([^:]+):(\/[^:]*)(?::(ro|rw))?$/.exec(text) ?? [];
  if (!source || !target) throw new Failure(`invalid volume format "${text}"; write source:/target[:ro|rw]`);
  return { source, target, mode, isBind: /^[.~]|\//.test(source) };
}

/** The flag for an entry of `ports`. A port is published on this machine alone, unless the entry has an address. */
export function portFlag(text: string): string {
  const [, address = '127.0.0.1', host, inside, protocol = ''] =
    /^(?:(?:([\d.]+|\[[\da-f:]+\]):)?(\d+):)?(\d+)(\/(?:tcp|udp|sctp))?$/i.exec(text) ?? [];
  if (!inside || Number(inside) > 65535 || Number(host) > 65535) {
    throw new Failure(`invalid port format "${text}"; write [[ip:]host:]container[/tcp|udp|sctp]`);
  }
  return host ? `--publish=${address}:${host}:${inside}${protocol}` : `--expose=${inside}${protocol}`;
}

export function parseCpus(text: string): number {
  const [, cores, millicores] = /^(?:(\d+(?:\.\d{1,3})?|\.\d{1,3})|(\d+)m)$/.exec(text.trim()) ?? [];
  const cpus = cores ? Number(cores) : Number(millicores) / 1000;
  if (!(cpus > 0))
    throw new Failure(`invalid cpu limit "${text}"; write cores such as 1.5, or millicores such as 750m`);
  return cpus;
}

export function parseBytes(text: string): number {
  const [, amount, unit = '', binary] =
    /^(\d+(?:\.\d+)?)\s*(?:([kmgtpe])(i)?)?b?$/.exec(text.trim().toLowerCase()) ?? [];
  const bytes = Math.floor(Number(amount) * (binary ? 1024 : 1000) ** (unit ? 'kmgtpe'.indexOf(unit) + 1 : 0));
  if (!(bytes > 0 && bytes < 2 ** 63)) {
    throw new Failure(`invalid memory limit "${text}"; write an amount such as 512Mi or 2G`);
  }
  return bytes;
}
