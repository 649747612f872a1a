import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { finished } from 'node:stream/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { Failure, messageOf } from '../../values/failure.ts';
import type { Attempt } from '../action.ts';
import { processEnvironment } from '../command/environment.ts';

/** A run started from a Git hook inherits these, and they would aim every command at the hook's repository. */
const REPOSITORY_VARIABLE = /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|PREFIX)$/;

/** How long Git gets to remove its half-made files after a stop. */
const CLEAN_UP_MS = 2000;

/** Options that come before the subcommand, and variables over the step's. */
export interface GitSettings {
  readonly options?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
}

interface GitResult {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderrTail: string;
}

/** The `git` command, in one directory, for as long as an attempt lasts. */
export class Git {
  constructor(
    private readonly attempt: Attempt,
    private readonly directory: string,
    private readonly settings: GitSettings = {},
  ) {}

  in(directory: string): Git {
    return new Git(this.attempt, directory, this.settings);
  }

  /** The command's stdout. If it fails, the message is `fault` and then Git's own. */
  async run(args: readonly string[], fault = `git ${args[0]} failed`): Promise<string> {
    const { code, stdout, stderrTail } = await this.spawn(args);
    if (code !== 0) throw new Failure(`${fault}: ${stderrTail.trim() || `exit status ${code ?? 'unknown'}`}`);
    return stdout;
  }

  /** The stdout of a command whose failure means "no". */
  async ask(args: readonly string[]): Promise<string | undefined> {
    const { code, stdout } = await this.spawn(args);
    return code === 0 ? stdout : undefined;
  }

  /** The commit that a hash, `HEAD` or a full ref name stands for. Revision syntax, such as `main~1`, names nothing. */
  async commitOf(name: string): Promise<string | undefined> {
    if (/[~^:\s]|@\{|^-/.test(name)) return undefined;
    return this.ask(['rev-parse', '--quiet', '--verify', `${name}^{commit}`]);
  }

  private async spawn(args: readonly string[]): Promise<GitResult> {
    const { attempt, settings } = this;
    attempt.signal.throwIfAborted();
    const inherited = Object.entries(processEnvironment(attempt.scope)).filter(
      ([key]) => !REPOSITORY_VARIABLE.test(key),
    );
    const env = { ...Object.fromEntries(inherited), GIT_TERMINAL_PROMPT: '0', LANGUAGE: 'en', ...settings.env };
    const child = spawn('git', ['-C', this.directory, ...(settings.options ?? []), ...args], {
      cwd: '/',
      env,
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    let stdout = '';
    let stderrTail = '';
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      stdout += text;
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      attempt.stderr(text);
      stderrTail = attempt.mask(stderrTail + text).slice(-4096);
    });
    try {
      const code = await exitOf(child, attempt.signal);
      await finished(child.stdout, { signal: attempt.signal });
      // A daemon that a hook or ssh left behind may hold stderr open for good.
      await Promise.race([finished(child.stderr), delay(250, undefined, { ref: false })]);
      return { code, stdout: stdout.replace(/\n$/, ''), stderrTail };
    } finally {
      child.stdout.destroy();
      child.stderr.destroy();
    }
  }
}

/** Waits for Git to exit. A stop ends its whole process group, hooks and transports included. */
async function exitOf(child: ChildProcess, signal: AbortSignal): Promise<number | null> {
  let timer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    signalGroup(child, 'SIGTERM');
    timer = setTimeout(signalGroup, CLEAN_UP_MS, child, 'SIGKILL');
  };
  signal.addEventListener('abort', stop);
  try {
    const [code] = await once(child, 'exit').catch((error) => {
      throw new Failure(`cannot run git, which must be on the step's PATH: ${messageOf(error)}`);
    });
    if (signal.aborted) signalGroup(child, 'SIGKILL');
    signal.throwIfAborted();
    return code;
  } finally {
    signal.removeEventListener('abort', stop);
    clearTimeout(timer);
  }
}

function signalGroup({ pid }: ChildProcess, name: NodeJS.Signals): void {
  try {
    if (pid) process.kill(-pid, name);
  } catch {
    // The group has already gone.
  }
}
