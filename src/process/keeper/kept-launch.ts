import { closeSync, existsSync, openSync } from 'node:fs';
import { Failure, hasCode, messageOf } from '../../values/failure.ts';
import type { Json } from '../../values/json.ts';
import type { Variables } from '../../values/scope.ts';
import { sealJson } from '../../values/secrets.ts';
import { systemClock } from '../clock.ts';
import { endLeftovers, KILL, type StopRequest } from '../end-processes.ts';
import { identify, type ProcessId } from '../identity.ts';
import type { Command, LaunchResult } from '../launch.ts';
import { isLapsed, onLeaseEnd } from '../lease.ts';
import { makeDirs } from '../make-dirs.ts';
import { failedLaunch, type Order } from '../protocol.ts';
import { cleanUpRemote, endCommand } from '../remote.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { appendToSpool, type SpoolEntry, spoolPath } from '../spool.ts';
import { AgentInput } from './agent-input.ts';
import { createFiles, openStdin, readOutputFile } from './files.ts';
import { watchIdle } from './idle.ts';
import { nodeSpawn } from './spawn.ts';
import { canShare, openStream, type Stream } from './streams.ts';
import type { System } from './system.ts';
import { UsageWatch } from './usage-watch.ts';

interface KeeperContext extends System {
  readonly id: ProcessId;
  readonly privateDir: string;
}

type Exit = Pick<LaunchResult, 'ending' | 'exitCode' | 'error' | 'overstayed' | 'wasIdle' | 'wasInterruptedToTell'>;

const NOTE_AGAIN_MS = 1000;
/** How long a coding agent has to exit after its result. */
const EXIT_GRACE_MS = 5000;
const EXIT_POLL_MS = 250;
const TERMINATE: StopRequest = { signal: 'SIGTERM', graceMs: 2000 };

const TIMED_OUT: Exit = { ending: 'timed-out', exitCode: 124, error: 'timed out' };
const OVER_BUDGET: Exit = { ending: 'exited', exitCode: 1, error: 'the agent was stopped' };
const TOLD: Exit = { ending: 'exited', exitCode: 1, error: 'interrupted for a message', wasInterruptedToTell: true };
const OVERSTAYED: Exit = { ending: 'exited', exitCode: 0, overstayed: true };

const LEASE_ENDED: Exit = {
  ending: 'interrupted',
  exitCode: 1,
  error: 'interrupted: its worker lost its lease on the store',
};

/** One launch in the keeper, from its first spool entry to its result. */
export class KeptLaunch {
  private readonly secrets: Variables;
  private spool?: number;
  private leader?: ProcessId;
  private sandbox?: Sandbox;
  private agentOutput?: Stream['agentOutput'];
  private cut?: { readonly exit: Exit; readonly gone: Promise<void> };

  constructor(
    private readonly order: Order,
    private readonly keeper: KeeperContext,
  ) {
    this.secrets = new Map(order.secrets);
  }

  /** The first spool entry is written synchronously, before this returns. */
  async run(): Promise<LaunchResult> {
    if (isLapsed(this.order.startBy)) return { ...LEASE_ENDED, stdoutTail: '', stderrTail: '' };
    const cancelTimeout = systemClock.after(this.order.timeoutMs ?? Number.POSITIVE_INFINITY, () =>
      this.cutShort(this.agentOutput?.finishedForMs === undefined ? TIMED_OUT : OVERSTAYED, KILL),
    );
    const { leaseFile } = this.order;
    const unwatchLease = leaseFile ? onLeaseEnd(leaseFile, () => this.cutShort(LEASE_ENDED, KILL)) : undefined;
    const executed = await this.execute().catch((error) => failedLaunch('not-started', messageOf(error)));
    const result = this.sandbox?.conclude(executed) ?? executed;
    this.sandbox?.close();
    cancelTimeout();
    unwatchLease?.();
    if (this.order.remote && !result.isUnnoted) await cleanUpRemote(this.order.remote);
    if (result.isUnnoted) this.closeSpool();
    else this.noteResult(sealJson(result as unknown as Json, this.secrets));
    return result;
  }

  stop(how: StopRequest): void {
    this.cutShort({ ending: 'stopped', exitCode: -1, error: 'stopped' }, how);
  }

  private cutShort(exit: Exit, how: StopRequest): void {
    const gone = endCommand({ process: this.leader, remote: this.order.remote }, this.order.mark, how);
    // A stop or a timeout outranks a message, after which the agent would be launched again.
    if (!this.cut || this.cut.exit === TOLD) this.cut = { exit, gone };
  }

  private async execute(): Promise<LaunchResult> {
    const { order } = this;
    try {
      if (order.spoolStem) this.spool = openSync(spoolPath(order.spoolStem, this.keeper.id), 'a', 0o600);
      this.note({ remote: order.remote });
    } catch (error) {
      if (!hasCode(error, 'ENOSPC', 'EDQUOT')) throw error;
      return { ...failedLaunch('not-started', messageOf(error)), isUnnoted: true };
    }
    enterDirectory(order.cwd);
    createFiles(order);
    if (order.policy) {
      const { Sandbox } = await import('../sandbox/sandbox.ts');
      this.sandbox = new Sandbox(order, order.policy, this.keeper.privateDir);
      await this.sandbox.open();
    }

    const usage = order.metering && new UsageWatch(order, order.metering, () => this.cutShort(OVER_BUDGET, TERMINATE));
    const stdout = openStream(order.stdout, this.secrets, this.keeper.pipes, order.events, usage);
    const unwatchAgent = this.watchAgent(stdout);
    let stderr = stdout;
    const unwatchIdle = this.watchIdle(() => [stdout, stderr]);
    let exit: Exit = { ending: 'exited', exitCode: 0 };
    try {
      if (order.events || !canShare(order.stdout, order.stderr)) {
        stderr = openStream(order.stderr, this.secrets, this.keeper.pipes);
      }
      if (usage) await usage.start();
      for (const command of order.commands) {
        if (this.cut) break;
        exit = await this.runCommand(command, stdout, stderr);
        if (exit.error) break;
      }
    } catch (error) {
      exit = { ending: 'not-started', exitCode: 1, error: messageOf(error) };
    }
    unwatchAgent();
    usage?.end();
    unwatchIdle?.();
    if (this.cut) {
      await this.cut.gone;
      exit = this.cut.exit;
    }

    const [out, err = out] = await Promise.all([
      stdout.finish({ hasFallback: order.hasFallback || exit === TOLD, hasFailed: exit.error !== undefined }),
      stderr === stdout ? undefined : stderr.finish(),
    ]);
    const leftovers =
      order.endsLeftovers && this.leader && !this.cut ? await endLeftovers(this.leader, order.mark, TERMINATE) : 0;
    const agent = usage ? await usage.complete(out.agent, this.cut !== undefined && !exit.overstayed) : out.agent;
    if (agent?.failure && exit.ending === 'exited' && !exit.wasIdle) {
      exit = { ...exit, exitCode: exit.exitCode || 1, error: `${exit.error ?? 'the agent failed'}: ${agent.failure}` };
    }
    const written = exit.error ? {} : readOutputFile(order);
    const storageError = exit.error ? undefined : (out.error ?? err.error);
    return {
      ...exit,
      ...(storageError && { exitCode: 1, error: storageError }),
      stdoutTail: out.tail,
      stderrTail: err.tail,
      stdout: out.captured,
      stderr: err.captured,
      outputFile: written.outputFile,
      overflowed: out.overflowed || err.overflowed || written.overflowed,
      agent,
      ...(leftovers > 0 && { leftovers }),
    };
  }

  /** Ends a coding agent that has given its result but does not exit. Returns how to stop watching. */
  private watchAgent({ agentOutput }: Stream): () => void {
    if (!agentOutput) return (): void => {};
    this.agentOutput = agentOutput;
    const timer = setInterval(() => {
      if (!this.cut && (agentOutput.finishedForMs ?? 0) >= EXIT_GRACE_MS) this.cutShort(OVERSTAYED, TERMINATE);
    }, EXIT_POLL_MS);
    return (): void => clearInterval(timer);
  }

  /** A hang is the command's own failure, unlike a timeout, so a retry or a fallback may follow it. */
  private watchIdle(streams: () => Stream[]): (() => void) | undefined {
    const { idleTimeoutMs } = this.order;
    if (!idleTimeoutMs) return undefined;
    const error = `it printed nothing for ${idleTimeoutMs / 1000}s, so it was ended (idle_timeout_sec)`;
    return watchIdle(streams, idleTimeoutMs, () => {
      const hung: Exit = { ending: 'exited', exitCode: 124, error, wasIdle: true };
      if (!this.cut) this.cutShort(this.agentOutput?.finishedForMs === undefined ? hung : OVERSTAYED, TERMINATE);
    });
  }

  private async runCommand(command: Command, stdout: Stream, stderr: Stream): Promise<Exit> {
    const { order } = this;
    const stdin = openStdin(order, this.keeper.privateDir);
    const input = stdout.agentOutput && new AgentInput(order, stdout.agentOutput, () => this.interruptToTell());
    try {
      // A file may be a FIFO, which only Node's spawn makes blocking again for the child.
      const start = order.stdin && 'file' in order.stdin ? nodeSpawn : this.keeper.spawn;
      const {
        pid,
        exited,
        stdin: pipe,
      } = start({
        ...command,
        cwd: order.cwd,
        env: order.env,
        ...this.sandbox?.wrap(command),
        stdio: [stdin, stdout.writeFd, stderr.writeFd],
      });
      if (pid !== undefined) {
        this.leader = identify(pid);
        this.noteIfPossible({ process: this.leader });
        input?.open(pipe);
      }
      const { code, signal } = await exited;
      const error = signal ? `signal: ${signal}` : code ? `exit status ${code}` : undefined;
      return { ending: 'exited', exitCode: code ?? -1, error };
    } catch (error) {
      throw new Failure(`failed to start "${command.program}": ${reasonOf(error)}`);
    } finally {
      input?.close();
      if (typeof stdin === 'number') closeSync(stdin);
    }
  }

  private interruptToTell(): void {
    if (!this.cut) this.cutShort(TOLD, this.order.inbox?.kills ? KILL : TERMINATE);
  }

  private note(part: Omit<SpoolEntry, 'key'>): void {
    if (this.spool !== undefined) appendToSpool(this.spool, { key: this.order.key, ...part });
  }

  private noteIfPossible(part: Omit<SpoolEntry, 'key'>): boolean {
    try {
      this.note(part);
      return true;
    } catch {
      return false;
    }
  }

  /** Retries until the result is in the spool, since an adopting engine waits for it while the keeper lives. */
  private noteResult(result: SpoolEntry['result']): void {
    if (this.noteIfPossible({ result })) this.closeSpool();
    else setTimeout(() => this.noteResult(result), NOTE_AGAIN_MS).unref();
  }

  private closeSpool(): void {
    if (this.spool !== undefined) closeSync(this.spool);
  }
}

function enterDirectory(cwd: string): void {
  try {
    if (!existsSync(`${cwd}/.`)) makeDirs(cwd);
  } catch (error) {
    const reason = hasCode(error, 'EEXIST', 'ENOTDIR') ? 'not a directory' : messageOf(error);
    throw new Failure(`failed to create working directory "${cwd}": ${reason}`);
  }
}

function reasonOf(error: unknown): string {
  if (hasCode(error, 'ENOENT')) return 'executable file not found';
  return hasCode(error, 'EACCES') ? 'permission denied' : messageOf(error);
}
