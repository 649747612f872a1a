import { Failure } from '../../../values/failure.ts';

// No message here quotes the DSN, since any part of a malformed one may be its password.

const CLIENT_KEYS = 'host port user password sslcert sslkey sslrootcert application_name options'.split(' ');
const SSL_MODES = 'disable allow prefer require verify-ca verify-full'.split(' ');

export interface PostgresTarget {
  /** The connection strings to try in turn, for as long as the server answers that it has no TLS. */
  readonly urls: readonly string[];
  readonly connectTimeoutSec: number;
  /** The keys that are settings of the session, such as `search_path`. */
  readonly settings: ReadonlyMap<string, string>;
}

/** Reads a URL or `key=value` text. `sslmode` means what it does to `psql`, which is not the driver's default. */
export function parseDsn(dsn: string, defaultPassword?: string): PostgresTarget {
  const keys = /^postgres(?:ql)?:\/\//.test(dsn) ? urlKeys(dsn) : pairKeys(dsn);
  const take = (key: string): string | undefined => {
    const value = keys.get(key);
    keys.delete(key);
    return value || undefined;
  };
  if (defaultPassword && !keys.get('password')) keys.set('password', defaultPassword);
  const isSocket = keys.get('host')?.startsWith('/');
  const mode = take('sslmode') ?? 'prefer';
  if (!SSL_MODES.includes(mode)) throw new Failure(`with.dsn: sslmode must be one of ${SSL_MODES.join(', ')}`);
  const modes = isSocket ? ['disable'] : ['allow', 'prefer'].includes(mode) ? ['prefer', 'disable'] : [mode];
  const given = CLIENT_KEYS.flatMap((key) => {
    const value = take(key);
    return value ? [`${key}=${encodeURIComponent(value)}`] : [];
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
