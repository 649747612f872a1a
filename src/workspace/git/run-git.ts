import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { processTable } from '../../process/process-table.ts';

/** How long git gets to remove its half-made files after a stop. */
const CLEAN_UP_MS = 2000;
/** A daemon that a hook or ssh left behind may hold stderr open for good. */
const STDERR_GRACE_MS = 250;

/** A run started from a git hook inherits these, and they would aim every command at the hook's repository. */
const REPOSITORY_VARIABLE = /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|PREFIX)$/;

export function withoutRepository(variables: Iterable<readonly [string, string]>): Record<string, string> {
  return Object.fromEntries([...variables].filter(([name]) => !REPOSITORY_VARIABLE.test(name)));
}

export interface GitLaunch {
  /** All of its variables. It inherits none. */
  readonly env: NodeJS.ProcessEnv;
  readonly signal?: AbortSignal;
  readonly input?: Buffer;
  readonly onStderr?: (text: string) => void;
}

export interface GitProcess {
  readonly stdout: Readable;
  /** Settles once `stdout` has been read. Null if a signal killed git. Rejects if git could not start or was stopped. */
  readonly exitCode: Promise<number | null>;
  /** Ends git's whole process group, with its hooks, filters and transports. `exitCode` rejects with the reason. */
  stop(reason: unknown): void;
}

/** Every git process of Reprise starts here, for the engine and for the git actions alike. */
export function startGit(args: readonly string[], { env, signal, input, onStderr }: GitLaunch): GitProcess {
  signal?.throwIfAborted();
  const child = spawn('git', args, { cwd: '/', env, detached: true });
  // A git that fails before reading its input reports that through its exit status.
  child.stdin?.on('error', () => {}).end(input);
  child.stderr?.setEncoding('utf8').on('data', (text: string) => onStderr?.(text));

  const kill = (name: NodeJS.Signals): void => void (child.pid && processTable.signalGroup(child.pid, name));
  const stopped = new AbortController();
  let killTimer: NodeJS.Timeout | undefined;
  const stop = (reason: unknown): void => {
    stopped.abort(reason);
    kill('SIGTERM');
    killTimer ??= setTimeout(kill, CLEAN_UP_MS, 'SIGKILL');
  };
  const onAbort = (): void => stop(signal?.reason);
  signal?.addEventListener('abort', onAbort);

  async function wait(): Promise<number | null> {
    try {
      const [code] = await once(child, 'exit');
      await finished(child.stdout, { signal: stopped.signal });
      await Promise.race([finished(child.stderr), delay(STDERR_GRACE_MS, undefined, { ref: false })]);
      stopped.signal.throwIfAborted();
      return code;
    } catch (error) {
      if (!stopped.signal.aborted) throw error;
      kill('SIGKILL');
      throw stopped.signal.reason;
    } finally {
      signal?.removeEventListener('abort', onAbort);
      clearTimeout(killTimer);
      child.stdout?.destroy();
      child.stderr?.destroy();
    }
  }
  return { stdout: child.stdout, exitCode: wait(), stop };
}
