import { type LookupAddress, lookup } from 'node:dns';
import { BlockList, isIP, type LookupFunction } from 'node:net';
import { Failure } from '../values/failure.ts';

/** The unsafe destinations that a channel has opted in to. */
export interface NetworkPolicy {
  readonly allowInsecureHttp: boolean;
  readonly allowPrivateNetwork: boolean;
}

const PRIVATE_V4 =
  '0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16 198.18.0.0/15 224.0.0.0/3';
const PRIVATE_V6 = '::/96 64:ff9b:1::/48 100::/64 2001::/32 2002::/16 fc00::/7 fe80::/9 ff00::/8';

/** Loopback, link-local, private and reserved addresses, also where IPv6 wraps an IPv4 one. */
export function isPrivateAddress(address: string): boolean {
  const ranges = new BlockList();
  for (const [network = '', bits] of `${PRIVATE_V4} ${PRIVATE_V6}`.split(' ').map((range) => range.split('/'))) {
    const isV4 = isIP(network) === 4;
    ranges.addSubnet(network, Number(bits), isV4 ? 'ipv4' : 'ipv6');
    if (isV4) ranges.addSubnet(`64:ff9b::${network}`, 96 + Number(bits), 'ipv6');
  }
  return ranges.check(address.replace(/%.*/, ''), isIP(address) === 4 ? 'ipv4' : 'ipv6');
}

/** Checks what the URL alone shows. No message quotes it, since a URL may be a credential. */
export function checkUrl(text: string, policy: NetworkPolicy): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new Failure('the URL must be an absolute https URL');
  if (url.protocol === 'http:' && !policy.allowInsecureHttp) {
    throw new Failure('the URL is plain HTTP; use https, or set allowInsecureHttp');
  }
  const host = url.hostname.replace(/^\[|\]$/g, '');
  if (isIP(host) && isPrivateAddress(host) && !policy.allowPrivateNetwork) throw privateHost(host);
  return url;
}

/** A DNS lookup that rejects private addresses. The connection itself uses it, which defeats DNS rebinding. */
export const publicLookup: LookupFunction = (host, options, done): void => {
  lookup(host, { ...options, all: true }, (error, addresses: LookupAddress[]) => {
    if (error) done(error, []);
    else if (addresses.some(({ address }) => isPrivateAddress(address))) done(privateHost(host), []);
    else if (options.all) done(null, addresses);
    else done(null, addresses[0]?.address ?? '', addresses[0]?.family);
  });
};

function privateHost(host: string): Failure {
  return new Failure(`${host} is on a private network; set allowPrivateNetwork to send there`);
}
