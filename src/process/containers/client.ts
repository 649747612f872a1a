import { spawn } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { Failure, messageOf } from '../../values/failure.ts';
import type { Variables } from '../../values/scope.ts';
import type { Command } from '../launch.ts';

export type ContainerRuntime = 'docker' | 'podman';

export interface Reply {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** The part of `inspect` that both container engines give alike. */
export interface Inspected {
  readonly Id: string;
  readonly State: { readonly Running: boolean; readonly Status: string; readonly Health?: { readonly Status: string } };
  readonly Config: {
    readonly Labels?: Readonly<Record<string, string>>;
    readonly Healthcheck?: { readonly Test?: readonly string[] };
  };
}

/** The variables that tell a client where its engine and its settings are. */
export const CLIENT_VARIABLE =
  /^(PATH|HOME|USER|TMPDIR|SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS|STORAGE_DRIVER|XDG_\w+|DOCKER_(HOST|CONTEXT|CONFIG|TLS|TLS_VERIFY|CERT_PATH|API_VERSION|DEFAULT_PLATFORM)|CONTAINER_(HOST|CONNECTION|SSHKEY)|CONTAINERS_\w*CONF\w*)$/;

export class NoContainerRuntime extends Failure {}

const KEPT_CHARACTERS = 1024 * 1024;

/** Docker's or Podman's command line. It goes by the engine's environment, so no workflow can point it elsewhere. */
export class ContainerClient {
  /** It holds no credential, since a spool stores it. */
  readonly env: Readonly<Record<string, string>>;

  private constructor(
    readonly runtime: ContainerRuntime,
    private readonly program: string,
    readonly host: Variables,
    private readonly signal?: AbortSignal,
  ) {
    this.env = Object.fromEntries([...host].filter(([name]) => CLIENT_VARIABLE.test(name)));
  }

  /** The chosen runtime, or else the first that is installed. */
  static find(chosen: ContainerRuntime | undefined, host: Variables, signal?: AbortSignal): ContainerClient {
    const runtimes: ContainerRuntime[] = chosen ? [chosen] : ['docker', 'podman'];
    const podmanHost = host.get('REPRISE_PODMAN_HOST') ?? host.get('DAGU_PODMAN_HOST');
    const variables = podmanHost ? new Map(host).set('CONTAINER_HOST', podmanHost) : host;
    for (const runtime of runtimes) {
      const paths = (host.get('PATH') ?? '').split(delimiter).map((dir) => resolve('/', dir, runtime));
      const program = paths.find(isExecutable);
      if (program) return new ContainerClient(runtime, program, variables, signal);
    }
    throw new NoContainerRuntime(`a container needs ${runtimes.join(' or ')}, which is not on the PATH; install it`);
  }

  command(...args: string[]): Command {
    return { program: this.program, args };
  }

  /** Removes a container at once, with the volumes that have no name. */
  removal(id: string): Command {
    return this.command('rm', '--force', '--volumes', ...(this.runtime === 'podman' ? ['--time=0'] : []), id);
  }

  /** Resolves with the end of each stream. When the signal aborts, it rejects once the client has gone. */
  ask(args: readonly string[], env = this.env): Promise<Reply> {
    const { signal } = this;
    return new Promise((done, fail) => {
      signal?.throwIfAborted();
      // Its own session keeps a terminal's Ctrl-C from it.
      const child = spawn(this.program, args, {
        env,
        signal,
        cwd: '/',
        detached: true,
        stdio: ['ignore', 'pipe', 'pipe'],
      });
      const printed = { stdout: '', stderr: '' };
      for (const name of ['stdout', 'stderr'] as const) {
        child[name].setEncoding('utf8').on('data', (text: string) => {
          printed[name] = (printed[name] + text).slice(-KEPT_CHARACTERS);
        });
      }
      child.on('error', (error) => {
        if (!signal?.aborted) fail(new Failure(`failed to start ${this.runtime}: ${messageOf(error)}`));
      });
      child.on('close', (code) => (signal?.aborted ? fail(signal.reason) : done({ ok: code === 0, ...printed })));
    });
  }

  /** What the client prints. `purpose` completes "failed to". */
  async require(purpose: string, args: readonly string[], env = this.env): Promise<string> {
    const { ok, stdout, stderr } = await this.ask(args, env);
    if (!ok) throw new Failure(`failed to ${purpose}: ${stderr.trim().slice(-1024)}`);
    return stdout.trim();
  }

  /** Nothing if there is no such container. */
  async inspect(name: string): Promise<Inspected | undefined> {
    const { ok, stdout, stderr } = await this.ask(['container', 'inspect', '--', name]);
    if (ok) return JSON.parse(stdout)[0];
    if (/no such (container|object)/i.test(stderr)) return undefined;
    throw new Failure(`failed to reach ${this.runtime} (the setting container_runtime chooses): ${stderr.trim()}`);
  }

  async pause(ms: number): Promise<void> {
    await new Promise((done) => setTimeout(done, ms));
    this.signal?.throwIfAborted();
  }
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
