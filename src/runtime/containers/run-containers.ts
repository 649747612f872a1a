import { createHash } from 'node:crypto';
import { ContainerClient, NoContainerRuntime } from '../../process/containers/client.ts';
import { createContainer, OWNER_LABEL, removeContainers, startupOf } from '../../process/containers/create.ts';
import type { ImageSource } from '../../process/containers/image.ts';
import { awaitRunning, startContainer } from '../../process/containers/ready.ts';
import { Failure, messageOf } from '../../values/failure.ts';
import type { Json } from '../../values/json.ts';
import { resolveJson } from '../../values/resolve.ts';
import type { ContainerSpec } from '../../workflow/container.ts';
import type { OwnedRun } from '../context/owned-run.ts';
import { allQuestionsDir } from '../context/questions-dir.ts';
import { containerVariables, resolveContainer } from './resolve.ts';

/** A container that is ready for `exec`. */
export interface RunningContainer {
  readonly id: string;
  /** Resolved. */
  readonly spec: ContainerSpec;
}

const roots = new WeakMap<OwnedRun, { readonly ready: Promise<RunningContainer>; readonly control: AbortController }>();

export function clientFor({ engine: { host } }: OwnedRun, signal?: AbortSignal): ContainerClient {
  return ContainerClient.find(host.settings.containerRuntime, host.variables, signal);
}

/** Names the run, or a part of it, alike for every engine. A run's copy in another home gets other names. */
export function containerKey({ journal }: OwnedRun, part = ''): string {
  const whole = JSON.stringify([journal.key, journal.state.origin.places.dataDir, part]);
  return createHash('sha256').update(whole).digest('hex').slice(0, 20);
}

export function imageSource(run: OwnedRun, notice: ImageSource['notice']): ImageSource {
  const written = run.journal.state.workflow.containers?.logins;
  return {
    notice,
    privatePath: (name): string => run.engine.launcher.privatePath(name),
    logins: async (): Promise<Json | undefined> =>
      written && resolveJson(written, run.environment.scope, { unresolved: 'fail' }),
  };
}

/** The root `container`, once it is ready. The steps share one start, which `signal` does not cancel. */
export function rootContainer(run: OwnedRun, signal: AbortSignal): Promise<RunningContainer> {
  let root = roots.get(run);
  if (!root) {
    const control = new AbortController();
    root = { control, ready: startRoot(run, control.signal) };
    roots.set(run, root);
    // A step's retry tries again.
    root.ready.catch(() => roots.delete(run));
  }
  const { ready } = root;
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(signal.reason);
    if (signal.aborted) giveUp();
    signal.addEventListener('abort', giveUp);
    void ready.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}

async function startRoot(run: OwnedRun, signal: AbortSignal): Promise<RunningContainer> {
  const { workflow } = run.journal.state;
  if (!workflow.containers?.root) throw new Error('the workflow has no root container');
  const { scope, workingDir: cwd, defaultShell } = run.environment;
  const source = imageSource(run, (message) => run.log.notice(`container: ${message}`));
  const context = { workflow, scope, cwd, defaultShell, privatePath: source.privatePath };
  const mayAsk = workflow.steps.some(({ container, checks }) => container === 'root' && checks?.asksWhenStuck);
  const questionDir = mayAsk ? allQuestionsDir(run.journal.state) : undefined;
  const spec = await resolveContainer(workflow.containers.root, context, run, questionDir);
  const client = clientFor(run, signal);
  if (spec.exec) return { id: await awaitRunning(client, spec.exec, source.notice), spec };

  const owner = containerKey(run);
  const name = spec.name ?? `reprise-${owner}`;
  // It may be from before a crash, with steps still running in it, or have been kept while the run waited.
  const earlier = await client.inspect(name);
  const isReused = earlier?.Config.Labels?.[OWNER_LABEL] === owner && (earlier.State.Running || spec.isKept);
  const variables = Object.fromEntries(await containerVariables(spec, scope));
  const container = {
    spec,
    name,
    run: owner,
    owner,
    limits: workflow.containers.limits,
    main: startupOf(spec),
    variables,
  };
  const id = isReused ? earlier.Id : await createContainer(client, container, source);
  await startContainer(client, id, spec, source.notice);
  return { id, spec };
}

/** Ends the containers of a run that is coming to rest, those of earlier engines too. It never throws. */
export async function endContainers(run: OwnedRun): Promise<void> {
  const root = roots.get(run);
  root?.control.abort();
  await root?.ready.catch(() => {});
  roots.delete(run);
  try {
    await removeContainers(clientFor(run), containerKey(run), run.journal.state.workflow.cleanUpSec);
  } catch (error) {
    if (error instanceof NoContainerRuntime) return;
    run.log.notice(`container: could not clean up: ${messageOf(error)}`, error instanceof Failure ? 'warn' : 'error');
  }
}
