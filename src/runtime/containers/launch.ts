import { dirname } from 'node:path';
import type { Attempt, ExecutionContext } from '../../actions/action.ts';
import type { ContainerClient } from '../../process/containers/client.ts';
import { createContainer, type MainProcess, startupOf, valueFlags } from '../../process/containers/create.ts';
import { copyFilesIn } from '../../process/containers/private-files.ts';
import { awaitRunning, startContainer } from '../../process/containers/ready.ts';
import { signalCommand } from '../../process/containers/signal.ts';
import { passVariables } from '../../process/containers/variables.ts';
import type { Command, LaunchResult, Remote } from '../../process/launch.ts';
import type { LaunchOrder, LaunchWrapper } from '../../process/launcher.ts';
import { MARK_VARIABLE } from '../../process/mark.ts';
import { cleanUpRemote } from '../../process/remote.ts';
import type { ContainerSpec } from '../../workflow/container.ts';
import { isCodingAgent } from '../../workflow/step.ts';
import type { Work } from '../context/work.ts';
import { resolveContainer, workspaceCwd } from './resolve.ts';
import { clientFor, containerKey, imageSource, type RunningContainer, rootContainer } from './run-containers.ts';

/** The part of an attempt that launches, which a check has too. */
export type Launching = ExecutionContext &
  Pick<Attempt, 'step' | 'signal' | 'notice' | 'mask' | 'launch' | 'questionFile'>;

interface Target extends RunningContainer {
  /**
   * `shared`: it outlives the launch. `own`: it was made for the launch, whose commands run in it with `exec`. `main`:
   * the launch's one command is its main process.
   */
  readonly role: 'shared' | 'own' | 'main';
}

/** A launch as the container sees it. */
interface InnerLaunch {
  readonly commands: readonly Command[];
  readonly env: Readonly<Record<string, string>>;
  /** Where its private files are, if it has any. */
  readonly dir?: string;
  readonly files: Readonly<Record<string, string>>;
}

/**
 * Turns a launch into one of the container engine's client, which the keeper holds like any command. The container is
 * prepared first, in steps that an engine can repeat after a crash.
 */
export function containerWrapper(attempt: Launching, work: Work): LaunchWrapper {
  return async (order, send): Promise<LaunchResult> => {
    const began = work.driver.now();
    const key = containerKey(work.run, order.key);
    const client = clientFor(work.run, attempt.signal);
    const inner = innerLaunch(order, dirname(attempt.privatePath('any')), `/.reprise-${key}`);
    const target = await findOrCreate(client, { attempt, work, order, inner, key });
    const remote = remoteOf(client, target, order, inner);
    let result: LaunchResult | undefined;
    try {
      if (inner.dir) {
        await copyFilesIn(client, target.id, inner.files, { staging: attempt.privatePath('copy'), inside: inner.dir });
      }
      if (target.role === 'own') await startContainer(client, target.id, target.spec, attempt.notice);
      const timeoutMs = order.timeoutMs && order.timeoutMs - (work.driver.now() - began);
      const launch = clientLaunch(client, target, order, inner, attempt.privatePath('container-env'));
      result = await send({ ...order, ...launch, remote, timeoutMs, endsLeftovers: false });
      return result;
    } finally {
      // A launch that was stopped before it reached the keeper has nobody else to clean up after it.
      if (result?.ending !== 'exited' && result?.ending !== 'timed-out') await cleanUpRemote(remote);
    }
  };
}

function innerLaunch(order: LaunchOrder, privateDir: string, dir: string): InnerLaunch {
  const moved = (text: string): string => text.replaceAll(`${privateDir}/`, `${dir}/`);
  const mapValues = (values: Readonly<Record<string, string>>): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, moved(value)]));
  const files = mapValues(order.files ?? {});
  const { WEBHOOK_PAYLOAD_FILE: payloadFile, WEBHOOK_PAYLOAD: payload } = order.env;
  if (payloadFile && payload) files[payloadFile] = payload;
  const output = order.outputFile?.path;
  if (output && Object.values(order.env).includes(output)) files[output] = '';
  return {
    commands: order.commands.map(({ program, args }) => ({ program, args: args.map(moved) })),
    env: mapValues(order.env),
    dir: Object.keys(files).length > 0 ? dir : undefined,
    files,
  };
}

interface Request {
  readonly attempt: Launching;
  readonly work: Work;
  readonly order: LaunchOrder;
  readonly inner: InnerLaunch;
  readonly key: string;
}

async function findOrCreate(client: ContainerClient, { attempt, work, order, inner, key }: Request): Promise<Target> {
  const { run } = work;
  const { step, workflow, notice, questionFile } = attempt;
  if (typeof step.container !== 'object') {
    const { id, spec } = await rootContainer(run, attempt.signal);
    const followsStep = spec.image && !workflow.containers?.root?.workingDir;
    const workingDir = (followsStep && workspaceCwd(order.cwd, run)) || spec.workingDir;
    return { id, spec: { ...spec, workingDir }, role: 'shared' };
  }
  const questionDir = step.checks?.asksWhenStuck && questionFile ? dirname(questionFile) : undefined;
  const spec = await resolveContainer(step.container, attempt, run, questionDir);
  if (spec.exec && (!spec.image || (await client.inspect(spec.exec))?.State.Running)) {
    return { id: await awaitRunning(client, spec.exec, notice), spec, role: 'shared' };
  }
  const role = inner.commands.length > 1 ? 'own' : 'main';
  const main = role === 'own' ? startupOf(spec) : mainProcess(spec, inner.commands[0], isCodingAgent(work.node.step));
  const container = {
    spec,
    name: spec.name ?? `reprise-${key}`,
    run: containerKey(run),
    owner: containerKey(run, `step ${work.node.id}`),
    limits: workflow.containers?.limits ?? {},
    main: { ...main, readsStdin: role === 'main' && order.stdin !== undefined },
    // With the mark, the main process beside the commands would be taken for one of them.
    variables: role === 'own' ? { ...inner.env, [MARK_VARIABLE]: '' } : inner.env,
  };
  return { id: await createContainer(client, container, imageSource(run, notice)), spec, role };
}

/** A command goes to the image's entrypoint, as in `docker run`. A coding agent and its checks take its place. */
function mainProcess(spec: ContainerSpec, command: Command | undefined, isAgent: boolean): MainProcess {
  if (!command)
    return spec.startup === 'command' ? startupOf(spec) : { entrypoint: spec.entrypoint, args: spec.command };
  const words = [command.program, ...command.args];
  return isAgent ? { entrypoint: words, args: [] } : { entrypoint: spec.entrypoint, args: words };
}

function clientLaunch(
  client: ContainerClient,
  { id, spec, role }: Target,
  { stdin, outputFile }: LaunchOrder,
  inner: InnerLaunch,
  envFile: string,
): Pick<LaunchOrder, 'commands' | 'env' | 'files'> {
  const input = stdin ? ['--interactive'] : [];
  const output = outputFile && Object.hasOwn(inner.files, outputFile.path) ? outputFile.path : undefined;
  const fetch = output
    ? [client.command('cp', `${id}:${output.replace(dirname(output), inner.dir ?? '')}`, output)]
    : [];
  if (role === 'main') {
    return { commands: [client.command('start', '--attach', ...input, id), ...fetch], env: client.env, files: {} };
  }
  const { flags, file, env } = passVariables(inner.env, envFile);
  const options = [...input, ...flags, ...valueFlags({ user: spec.user, workdir: spec.workingDir }), ...spec.execFlags];
  const commands = inner.commands.map(({ program, args }) => client.command('exec', ...options, id, program, ...args));
  return { commands: [...commands, ...fetch], env: { ...env, ...client.env }, files: { [envFile]: file } };
}

function remoteOf(client: ContainerClient, { id, spec, role }: Target, order: LaunchOrder, inner: InnerLaunch): Remote {
  const { env } = client;
  const signal = signalCommand(client, id, spec.user, order.mark);
  if (role !== 'shared') {
    const end = spec.isKept ? client.command('stop', '-t', '0', id) : client.removal(id);
    // The second way is for an image with no shell.
    return { env, signal: [signal, client.command('kill', id, '--signal')], cleanUp: [end] };
  }
  const cleanUp = [
    ...(order.endsLeftovers ? [{ ...signal, args: [...signal.args, 'KILL'] }] : []),
    ...(inner.dir ? [client.command('exec', '--user=0', id, 'rm', '-rf', inner.dir)] : []),
  ];
  return { env, signal: [signal], cleanUp };
}
