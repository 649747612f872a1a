import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../../values/failure.ts';
import type { Json } from '../../values/json.ts';
import type { ContainerSpec } from '../../workflow/container.ts';
import { MARK_VARIABLE } from '../mark.ts';
import type { ContainerClient } from './client.ts';
import { DOCKER_HUB, loginFor, qualifiedImage, registryOf } from './logins.ts';

export interface ImageSource {
  /** `registry_auths`, resolved. It is asked for only if there is something to pull. */
  logins(): Promise<Json | undefined>;
  privatePath(name: string): string;
  notice(message: string): void;
}

/** Pulls the image if its policy says so, and returns the name by which to create a container of it. */
export async function ensureImage(
  client: ContainerClient,
  { image = '', pull, platform }: ContainerSpec,
  source: ImageSource,
): Promise<string> {
  if (pull === 'never' || (pull === 'missing' && (await isPresent(client, image, platform)))) return image;
  source.notice(`pulling ${image}`);
  try {
    return await pullImage(client, image, platform, source);
  } catch (error) {
    if (!(error instanceof Failure && pull === 'fallback' && (await isPresent(client, image, platform)))) throw error;
    source.notice(`${error.message}; using the local copy`);
    return image;
  }
}

async function isPresent(client: ContainerClient, image: string, platform: string | undefined): Promise<boolean> {
  const { ok, stdout } = await client.ask(['image', 'inspect', '--format={{.Os}}/{{.Architecture}}/', '--', image]);
  return ok && (!platform || stdout.startsWith(`${platform.split('/').slice(0, 2).join('/')}/`));
}

async function pullImage(
  client: ContainerClient,
  image: string,
  platform: string | undefined,
  source: ImageSource,
): Promise<string> {
  const name = qualifiedImage(image);
  const registry = registryOf(image);
  const auth =
    loginFor(registry, await source.logins(), 'registry_auths') ??
    loginFor(registry, client.host.get('DOCKER_AUTH_CONFIG'), 'DOCKER_AUTH_CONFIG');
  // A proxy or a credential helper may need any of the engine's variables.
  const { [MARK_VARIABLE]: _mark, DOCKER_AUTH_CONFIG: _logins, ...env } = Object.fromEntries(client.host);
  const dir = source.privatePath('login');
  try {
    const login = auth ? await writeLogin(client, dir, registry, auth) : {};
    const flags = platform ? [`--platform=${platform}`] : [];
    await client.require(`pull ${image}`, ['pull', '--quiet', ...flags, '--', name], { ...env, ...login });
    return name;
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

/** Writes a config with this one login, and returns the variables that have the client use it. */
async function writeLogin(
  client: ContainerClient,
  dir: string,
  registry: string,
  auth: string,
): Promise<Record<string, string>> {
  const isDocker = client.runtime === 'docker';
  const key = isDocker && registry === DOCKER_HUB ? 'https://index.docker.io/v1/' : registry;
  const file = join(dir, 'config.json');
  // Docker keeps its choice of engine in the same directory as its logins.
  const currentContext = isDocker ? await client.require("read Docker's context", ['context', 'show']) : undefined;
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  writeFileSync(file, JSON.stringify({ auths: { [key]: { auth } }, currentContext }), { mode: 0o600 });
  if (!isDocker) return { REGISTRY_AUTH_FILE: file };
  const usual = client.env.DOCKER_CONFIG ?? join(client.env.HOME ?? '/', '.docker');
  symlinkSync(join(usual, 'contexts'), join(dir, 'contexts'));
  return { DOCKER_CONFIG: dir, DOCKER_CERT_PATH: client.env.DOCKER_CERT_PATH ?? usual };
}
