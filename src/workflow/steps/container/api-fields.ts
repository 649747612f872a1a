import type { Field } from '../../source/field.ts';
import { hintFor } from '../../source/suggest.ts';

// `docker.run` takes structures of Docker's API. These tables turn their fields into flags of the command line.

type Flags = (field: Field) => string[];
/** A field with no flags is read by the caller. */
type Table = Readonly<Record<string, Flags | undefined>>;

/** The API reads field names in any case. */
export function apiField(owner: Field, name: string): Field | undefined {
  const key = Object.keys(owner.object).find((each) => isSameName(each, name));
  return key === undefined ? undefined : owner.get(key);
}

/** A field that the table lacks is refused, since it may be what confines the container. */
export function apiFlags(owner: Field, table: Table): string[] {
  const names = Object.keys(table);
  return owner.entries().flatMap(([key, field]) => {
    const name = names.find((each) => isSameName(each, key));
    if (name) return field.value === null ? [] : (table[name]?.(field) ?? []);
    field.unsupported(`docker.run ${key}`, `docker.run does not support the field ${key}${hintFor(key, names)}`);
    return [];
  });
}

function isSameName(written: string, name: string): boolean {
  return written.replaceAll('_', '').toLowerCase() === name.toLowerCase();
}

function each(flag: string): Flags {
  return (field): string[] =>
    field.items().map((item) => {
      if (typeof item.value === 'object') item.error('this must be text, a number or a boolean');
      return `--${flag}=${item.text}`;
    });
}

function pairs(flag: string, separator: string): Flags {
  return (field): string[] => field.entries().map(([key, { text }]) => `--${flag}=${key}${text && separator}${text}`);
}

function nested(table: Table): Flags {
  return (field): string[] => apiFlags(field, table);
}

function mounts(field: Field): string[] {
  const table = { Type: each('type'), Source: each('source'), Target: each('target'), ReadOnly: each('readonly') };
  // Podman reads `readonly=false` as read-only in some versions.
  const options = (mount: Field): string[] => apiFlags(mount, table).filter((one) => one !== '--readonly=false');
  return field.items().map((mount) => `--mount=${options(mount).map((option) => option.slice(2))}`);
}

function portBindings(field: Field): string[] {
  return field.entries().flatMap(([port, bindings]) =>
    bindings.items().map((binding) => {
      const address = apiField(binding, 'HostIp')?.text || '127.0.0.1';
      const host = apiField(binding, 'HostPort')?.text ?? '';
      return `--publish=${address.includes(':') ? `[${address}]` : address}:${host}:${port}`;
    }),
  );
}

function restartPolicy(field: Field): string[] {
  const retries = apiField(field, 'MaximumRetryCount')?.value;
  return [`--restart=${apiField(field, 'Name')?.text || 'no'}${retries ? `:${retries}` : ''}`];
}

function ulimits(field: Field): string[] {
  return field.items().map((limit) => {
    const [name, soft, hard] = ['Name', 'Soft', 'Hard'].map((key) => apiField(limit, key)?.text);
    return `--ulimit=${name}=${soft}:${hard ?? soft}`;
  });
}

const readByCaller = (...names: string[]): Table => Object.fromEntries(names.map((name) => [name, undefined]));

export const CONFIG_FIELDS: Table = {
  ...readByCaller('Image', 'Env', 'User', 'WorkingDir', 'Cmd', 'Entrypoint'),
  Hostname: each('hostname'),
  Labels: pairs('label', '='),
  ExposedPorts: (field) => Object.keys(field.object).map((port) => `--expose=${port}`),
  Volumes: (field) => Object.keys(field.object).map((path) => `--volume=${path}`),
  StopSignal: each('stop-signal'),
  StopTimeout: each('stop-timeout'),
  Tty: each('tty'),
};

export const HOST_FIELDS: Table = {
  ...readByCaller('AutoRemove', 'Binds', 'NetworkMode'),
  Mounts: mounts,
  PortBindings: portBindings,
  RestartPolicy: restartPolicy,
  Ulimits: ulimits,
  Tmpfs: pairs('tmpfs', ':'),
  Sysctls: pairs('sysctl', '='),
  LogConfig: nested({ Type: each('log-driver'), Config: pairs('log-opt', '=') }),
  NanoCpus: ({ text }) => [`--cpus=${Number(text) / 1e9}`],
  CpuShares: each('cpu-shares'),
  CpuPeriod: each('cpu-period'),
  CpuQuota: each('cpu-quota'),
  CpusetCpus: each('cpuset-cpus'),
  Memory: each('memory'),
  MemoryReservation: each('memory-reservation'),
  MemorySwap: each('memory-swap'),
  PidsLimit: each('pids-limit'),
  ShmSize: each('shm-size'),
  Privileged: each('privileged'),
  ReadonlyRootfs: each('read-only'),
  CapAdd: each('cap-add'),
  CapDrop: each('cap-drop'),
  SecurityOpt: each('security-opt'),
  GroupAdd: each('group-add'),
  Dns: each('dns'),
  DnsSearch: each('dns-search'),
  ExtraHosts: each('add-host'),
  VolumesFrom: each('volumes-from'),
  IpcMode: each('ipc'),
  PidMode: each('pid'),
  UsernsMode: each('userns'),
  Runtime: each('runtime'),
  Init: each('init'),
};

export const NETWORK_FIELDS: Table = {
  EndpointsConfig: (field) =>
    field
      .entries()
      .flatMap(([name, endpoint]) => [`--network=${name}`, ...apiFlags(endpoint, { Aliases: each('network-alias') })]),
};

export const EXEC_FIELDS: Table = {
  ...readByCaller('Env', 'User', 'WorkingDir'),
  Privileged: each('privileged'),
  Tty: each('tty'),
};
