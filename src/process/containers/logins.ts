import { Failure } from '../../values/failure.ts';
import { isObject, type Json, tryParseJson } from '../../values/json.ts';

export const DOCKER_HUB = 'docker.io';

/** The image's name with its registry, which Podman does not assume. */
export function qualifiedImage(image: string): string {
  if (/^(localhost|[^/]*[.:][^/]*)\//.test(image)) return image;
  return `${DOCKER_HUB}/${image.includes('/') ? '' : 'library/'}${image}`;
}

export function registryOf(image: string): string {
  return hostOf(qualifiedImage(image));
}

/** The base64 of `user:password` for a registry. `logins` is a map by host, or the JSON text of a Docker config. */
export function loginFor(registry: string, logins: Json | undefined, source: string): string | undefined {
  if (logins === undefined || logins === '') return undefined;
  const parsed = typeof logins === 'string' ? tryParseJson(logins) : logins;
  if (!isObject(parsed)) throw new Failure(`${source} is not the JSON of a Docker config file`);
  const byHost = isObject(parsed.auths) ? parsed.auths : parsed;
  const entry = Object.entries(byHost).find(([host]) => hostOf(host) === registry)?.[1];
  const login = typeof entry === 'string' ? (tryParseJson(entry) ?? { auth: entry }) : entry;
  if (!isObject(login)) return undefined;
  if (login.auth) return String(login.auth);
  return login.username ? Buffer.from(`${login.username}:${login.password ?? ''}`).toString('base64') : undefined;
}

/** Docker's own files write Docker Hub as `https://index.docker.io/v1/`. */
function hostOf(address: string): string {
  const host = address.replace(/^https?:\/\//, '').split('/')[0] ?? '';
  return host === 'index.docker.io' || host === 'registry-1.docker.io' ? DOCKER_HUB : host;
}
