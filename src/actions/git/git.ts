import { Failure, messageOf } from '../../values/failure.ts';
import { startGit, withoutRepository } from '../../workspace/git/run-git.ts';
import type { Attempt } from '../action.ts';
import { processEnvironment } from '../command/environment.ts';

/** Options that come before the subcommand, and variables over the step's. */
export interface GitSettings {
  readonly options?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
}

/** Runs git for an action: in one directory, with the step's variables and hooks, until the attempt is stopped. */
export class Git {
  constructor(
    private readonly attempt: Attempt,
    private readonly directory: string,
    private readonly settings: GitSettings = {},
  ) {}

  in(directory: string): Git {
    return new Git(this.attempt, directory, this.settings);
  }

  /** The command's stdout. If it fails, the error is `prefix` followed by git's own message. */
  async run(args: readonly string[], prefix = `git ${args[0]} failed`): Promise<string> {
    const { code, stdout, stderrTail } = await this.execute(args);
    if (code !== 0) throw new Failure(`${prefix}: ${stderrTail.trim() || `exit status ${code ?? 'unknown'}`}`);
    return stdout;
  }

  /** The stdout of a command whose failure means "no". */
  async ask(args: readonly string[]): Promise<string | undefined> {
    const { code, stdout } = await this.execute(args);
    return code === 0 ? stdout : undefined;
  }

  /** The commit that a hash, `HEAD` or a full ref name stands for. Revision syntax, such as `main~1`, names nothing. */
  async commitOf(name: string): Promise<string | undefined> {
    if (/[~^:\s]|@\{|^-/.test(name)) return undefined;
    return this.ask(['rev-parse', '--quiet', '--verify', `${name}^{commit}`]);
  }

  private async execute(args: readonly string[]): Promise<{ code: number | null; stdout: string; stderrTail: string }> {
    const { attempt, settings } = this;
    const inherited = withoutRepository(Object.entries(processEnvironment(attempt.scope)));
    const env = { ...inherited, GIT_TERMINAL_PROMPT: '0', LANGUAGE: 'en', ...settings.env };
    let [stdout, stderrTail] = ['', ''];
    const git = startGit(['-C', this.directory, ...(settings.options ?? []), ...args], {
      env,
      signal: attempt.signal,
      onStderr(text): void {
        attempt.stderr(text);
        stderrTail = attempt.mask(stderrTail + text).slice(-4096);
      },
    });
    git.stdout.setEncoding('utf8').on('data', (text: string) => {
      stdout += text;
    });
    const code = await git.exitCode.catch((error) => {
      attempt.signal.throwIfAborted();
      throw new Failure(`cannot run git, which must be on the step's PATH: ${messageOf(error)}`);
    });
    return { code, stdout: stdout.replace(/\n$/, ''), stderrTail };
  }
}
