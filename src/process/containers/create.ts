import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Failure } from '../../values/failure.ts';
import type { ContainerSpec, Healthcheck, ResourceLimits } from '../../workflow/container.ts';
import { portFlag } from '../../workflow/steps/container/formats.ts';
import type { ContainerClient } from './client.ts';
import { ensureImage, type ImageSource } from './image.ts';
import { passVariables } from './variables.ts';

const RUN_LABEL = 'reprise.run';
export const OWNER_LABEL = 'reprise.owner';
const KEPT_LABEL = 'reprise.kept';

/** A container's main process. */
export interface MainProcess {
  /** Replaces the image's. */
  readonly entrypoint?: readonly string[];
  readonly args: readonly string[];
  readonly readsStdin?: boolean;
}

export interface NewContainer {
  /** Resolved, with absolute paths in its volumes. */
  readonly spec: ContainerSpec;
  readonly name: string;
  /** The values of the two labels: its run, and the part of that run which uses it. */
  readonly run: string;
  readonly owner: string;
  readonly limits: ResourceLimits;
  readonly main: MainProcess;
  readonly variables: Readonly<Record<string, string>>;
}

/** The main process of a container in which commands are run with `exec`. */
export function startupOf({ startup, command }: ContainerSpec): MainProcess {
  if (startup === 'entrypoint') return { args: [] };
  return { entrypoint: startup === 'command' ? command : ['sleep', '2147483647'], args: [] };
}

/** Creates a container, not yet started, and returns its id. */
export async function createContainer(
  client: ContainerClient,
  container: NewContainer,
  source: ImageSource,
): Promise<string> {
  await freeName(client, container);
  const image = await ensureImage(client, container.spec, source);
  const envFile = source.privatePath('container-env');
  const { flags, file, env } = passVariables(container.variables, envFile);
  const { entrypoint, args } = container.main;
  const words = [...(entrypoint?.slice(1) ?? []), ...args];
  try {
    mkdirSync(dirname(envFile), { recursive: true, mode: 0o700 });
    writeFileSync(envFile, file, { mode: 0o600 });
    const line = ['create', ...flags, ...createFlags(container, client.runtime), '--', image, ...words];
    return await client.require(`create a container of ${image}`, line, { ...env, ...client.env });
  } finally {
    rmSync(envFile, { force: true });
  }
}

/** Only a container that this same owner made, in an earlier attempt or before a crash, is ever replaced. */
async function freeName(client: ContainerClient, { name, owner }: NewContainer): Promise<void> {
  const existing = await client.inspect(name);
  if (!existing) return;
  if (existing.Config.Labels?.[OWNER_LABEL] !== owner) {
    throw new Failure(`a container named "${name}" already exists; remove it, or choose another name`);
  }
  await client.require(`replace the container ${name}`, client.removal(existing.Id).args);
}

export function createFlags(
  { spec, name, run, owner, limits, main }: NewContainer,
  runtime: ContainerClient['runtime'],
): string[] {
  return [
    // An init passes signals on. A command that was process 1 would ignore most of them.
    '--init',
    '--pull=never',
    ...valueFlags({
      name,
      user: spec.user,
      workdir: spec.workingDir,
      platform: spec.platform,
      network: spec.network,
      restart: spec.restart,
      cpus: limits.cpus,
      memory: limits.memoryBytes,
      entrypoint: main.entrypoint && (main.entrypoint[0] ?? ''),
      interactive: main.readsStdin || undefined,
    }),
    ...spec.volumes.map((volume) => `--volume=${volume}`),
    ...spec.ports.map(portFlag),
    ...(spec.healthcheck ? healthFlags(spec.healthcheck, runtime) : []),
    // Docker refuses a network that is named twice.
    ...spec.createFlags.filter((flag) => flag !== `--network=${spec.network}`),
    `--label=${RUN_LABEL}=${run}`,
    `--label=${OWNER_LABEL}=${owner}`,
    `--label=${KEPT_LABEL}=${spec.isKept}`,
  ];
}

export function valueFlags(values: Readonly<Record<string, string | number | boolean | undefined>>): string[] {
  return Object.entries(values).flatMap(([flag, value]) => (value === undefined ? [] : `--${flag}=${value}`));
}

function healthFlags({ test, ...timing }: Healthcheck, runtime: ContainerClient['runtime']): string[] {
  const [kind, ...words] = test;
  if (kind === 'NONE') return ['--no-healthcheck'];
  // Docker's command line takes only shell text.
  const text = (kind === 'CMD' ? words.map((word) => `'${word.replaceAll("'", "'\\''")}'`) : words).join(' ');
  return valueFlags({
    'health-cmd': runtime === 'podman' && kind === 'CMD' ? JSON.stringify(words) : text,
    'health-interval': timing.interval,
    'health-timeout': timing.timeout,
    'health-start-period': timing.startPeriod,
    'health-retries': timing.retries || undefined,
  });
}

/** Stops every container of a run, and removes those that are not to be kept. */
export async function removeContainers(client: ContainerClient, run: string, graceSec: number): Promise<void> {
  const list = async (...flags: string[]): Promise<string[]> => {
    const ids = await client.require('list containers', [
      'ps',
      '--quiet',
      `--filter=label=${RUN_LABEL}=${run}`,
      ...flags,
    ]);
    return ids.split('\n').filter(Boolean);
  };
  const running = await list();
  if (running.length > 0) await client.ask(['stop', '-t', String(graceSec), ...running]);
  for (const id of await list('--all', `--filter=label=${KEPT_LABEL}=false`)) {
    await client.require(`remove the container ${id}`, client.removal(id).args);
  }
}
