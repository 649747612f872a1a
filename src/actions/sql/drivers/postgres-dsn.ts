import { Failure } from '../../../values/failure.ts';

// No message here quotes the DSN, since any part of a malformed one may be its password.

const CLIENT_KEYS = 'host port user password sslcert sslkey sslrootcert application_name options'.split(' ');
const SSL_MODES = 'disable allow prefer require verify-ca verify-full'.split(' ');

const FILE_KEYS = ['sslcert', 'sslkey', 'sslrootcert'];
/** The variables that stand in for a key that the DSN lacks, as they do for `psql`. */
const VARIABLES = {
  host: 'PGHOST',
  port: 'PGPORT',
  user: 'PGUSER',
  password: 'PGPASSWORD',
  dbname: 'PGDATABASE',
  options: 'PGOPTIONS',
  sslmode: 'PGSSLMODE',
  sslcert: 'PGSSLCERT',
  sslkey: 'PGSSLKEY',
  sslrootcert: 'PGSSLROOTCERT',
  channel_binding: 'PGCHANNELBINDING',
};

/** What a DSN takes from its step. */
export interface Surroundings {
  variable(name: string): string | undefined;
  resolvePath(path: string): string;
}

export interface PostgresTarget {
  /** The connection strings to try in turn, for as long as the server answers that it has no TLS. */
  readonly urls: readonly string[];
  readonly connectTimeoutSec: number;
  /** The keys that are settings of the session, such as `search_path`. */
  readonly settings: ReadonlyMap<string, string>;
}

/** Reads a URL or `key=value` text. `sslmode` means what it does to `psql`, which is not the driver's default. */
export function parseDsn(dsn: string, step: Surroundings): PostgresTarget {
  const keys = /^postgres(?:ql)?:\/\//.test(dsn) ? urlKeys(dsn) : pairKeys(dsn);
  const take = (key: string): string | undefined => {
    const value = keys.get(key);
    keys.delete(key);
    return value || undefined;
  };
  if (keys.get('ssl') === 'true' && take('ssl') && !keys.get('sslmode')) keys.set('sslmode', 'require');
  for (const [key, name] of Object.entries(VARIABLES)) keys.set(key, keys.get(key) || step.variable(name) || '');
  const usesSystemRoots = keys.get('sslrootcert') === 'system' && keys.delete('sslrootcert');
  const isSocket = keys.get('host')?.startsWith('/');
  const mode = take('sslmode') ?? (usesSystemRoots ? 'verify-full' : 'prefer');
  if (usesSystemRoots && mode !== 'verify-full') {
    throw new Failure('with.dsn: sslrootcert=system needs sslmode=verify-full');
  }
  // The driver cannot insist on it.
  if (take('channel_binding') === 'require') {
    throw new Failure('with.dsn: channel_binding=require is not supported; in its place, use sslmode=verify-full');
  }
  if (!SSL_MODES.includes(mode)) throw new Failure(`with.dsn: sslmode must be one of ${SSL_MODES.join(', ')}`);
  const modes = isSocket ? ['disable'] : ['allow', 'prefer'].includes(mode) ? ['prefer', 'disable'] : [mode];
  const given = CLIENT_KEYS.flatMap((key) => {
    const value = take(key);
    return value ? [`${key}=${encodeURIComponent(FILE_KEYS.includes(key) ? step.resolvePath(value) : value)}`] : [];
  });
  const start = `postgres:///${encodeURI(take('dbname') ?? '')}?${given.join('&')}&uselibpqcompat=true`;
  return {
    urls: modes.map((sslmode) => `${start}&sslmode=${sslmode}`),
    connectTimeoutSec: Number(take('connect_timeout')) || 30,
    settings: keys,
  };
}

const URL_PARTS = /^\w+:\/\/(?:([^:/?@]*)(?::([^/?]*))?@)?(\[[^\]]*\]|[^:/?@]*)(?::(\d*))?(?:\/([^?@]*))?(?:\?(.*))?$/s;

function urlKeys(dsn: string): Map<string, string> {
  const [whole, user, password, host, port, dbname, query = ''] = URL_PARTS.exec(dsn) ?? [];
  const pairs = query.split('&').flatMap((pair) => (pair ? [/^([\w.]+)=(.*)$/s.exec(pair)?.slice(1) ?? []] : []));
  const parts = Object.entries({ user, password, host: host?.replace(/^\[|\]$/g, ''), port, dbname });
  const invalid = new Failure('with.dsn is not a valid URL; in a password, write / as %2F, ? as %3F and % as %25');
  if (!whole || pairs.some((pair) => pair.length === 0)) throw invalid;
  try {
    return new Map([...parts, ...pairs].map(([key = '', value = '']) => [key, decodeURIComponent(value)]));
  } catch {
    throw invalid;
  }
}

function pairKeys(dsn: string): Map<string, string> {
  const pair = /\s*([\w.]+)\s*=\s*(?:'((?:\\.|[^\\'])*)'|((?:\\.|[^\\\s'])*))(?=\s|$)/gy;
  if (dsn.replace(pair, '').trim() !== '') {
    throw new Failure("with.dsn must be a postgres:// URL, or key=value pairs with 'quotes' around any spaces");
  }
  return new Map(
    Array.from(dsn.matchAll(pair), ([, key = '', quoted, bare = '']) => [
      key,
      (quoted ?? bare).replace(/\\(.)/g, '$1'),
    ]),
  );
}
