import { Failure } from '../../values/failure.ts';
import type { ContainerSpec } from '../../workflow/container.ts';
import { systemClock } from '../clock.ts';
import type { ContainerClient, Inspected } from './client.ts';

const READY_SEC = 120;
const POLL_MS = 250;

/** Starts a container unless it runs, and waits until it is as `wait_for` and `log_pattern` ask. */
export async function startContainer(
  client: ContainerClient,
  id: string,
  { waitsForHealth, logPattern }: ContainerSpec,
  notice: (message: string) => void,
): Promise<void> {
  await client.require('start the container', ['start', id]);
  const pattern = logPattern === undefined ? undefined : new RegExp(logPattern, 'm');
  const log = async (): Promise<string> => {
    const { stdout, stderr } = await client.ask(['logs', id]);
    return `${stdout}\n${stderr}`;
  };
  await waitWhileLacking(client, async () => {
    const container = await client.inspect(id);
    if (!container?.State.Running) {
      const status = container?.State.Status ?? 'removed';
      throw new Failure(`the container is not running; status=${status}\n${(await log()).trim().slice(-1024)}`.trim());
    }
    if (waitsForHealth && hasHealthcheck(container) && !(await isHealthy(client, container))) return 'be healthy';
    if (pattern && !pattern.test(await log())) return `log a line that matches ${logPattern}`;
    if (waitsForHealth && !hasHealthcheck(container)) notice('wait_for: healthy has no effect without a health check');
    return undefined;
  });
}

/** The id of a container that something else starts. It may not exist yet. */
export async function awaitRunning(
  client: ContainerClient,
  name: string,
  notice: (message: string) => void,
): Promise<string> {
  let id = '';
  let polls = 0;
  await waitWhileLacking(client, async () => {
    const container = await client.inspect(name);
    if (container?.State.Running) id = container.Id;
    else if (polls++ === 0) notice(`waiting for the container ${name} to be running`);
    return id ? undefined : `be running as "${name}"`;
  });
  return id;
}

/** `lacking` says what the container has yet to do. */
async function waitWhileLacking(client: ContainerClient, lacking: () => Promise<string | undefined>): Promise<void> {
  const deadline = systemClock.steady() + READY_SEC * 1000;
  for (let what = await lacking(); what; what = await lacking()) {
    if (systemClock.steady() > deadline) {
      throw new Failure(`readiness timeout waiting for the container to ${what}, after ${READY_SEC}s`);
    }
    await client.pause(POLL_MS);
  }
}

function hasHealthcheck({ Config }: Inspected): boolean {
  return (Config.Healthcheck?.Test?.[0] ?? 'NONE') !== 'NONE';
}

/** Podman leaves its checks to systemd's timers, which not every machine has. */
async function isHealthy(client: ContainerClient, { Id, State }: Inspected): Promise<boolean> {
  if (State.Health?.Status === 'healthy') return true;
  return client.runtime === 'podman' && (await client.ask(['healthcheck', 'run', Id])).ok;
}
