import { execFile } from 'node:child_process';
import { Failure, hasCode } from '../../values/failure.ts';

const LIMIT_MINUTES = 5;
const OUTPUT_MIB = 256;

const SETTINGS = [
  // These three would run the user's programs, or write in their repository.
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.safecrlf=false',
  'core.quotePath=false',
];

export interface GitPlace {
  readonly cwd: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
}

export interface GitResult {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** The output of a git command that has to succeed. */
export async function git(place: GitPlace, args: readonly string[], input = ''): Promise<string> {
  const result = await tryGit(place, args, input);
  if (result.exitCode !== 0) throw gitFailure(result);
  return result.stdout;
}

export function gitFailure({ exitCode, stderr }: GitResult): Failure {
  return new Failure(`git: ${stderr.trim().slice(-1024) || `exit status ${exitCode}`}`);
}

/** Throws only when git could not run to its end. */
export function tryGit({ cwd, env, signal }: GitPlace, args: readonly string[], input = ''): Promise<GitResult> {
  const options = {
    env: { ...hostEnvironment(), LC_ALL: 'C', GIT_NO_LAZY_FETCH: '1', GIT_TERMINAL_PROMPT: '0', ...env },
    signal,
    timeout: LIMIT_MINUTES * 60_000,
    maxBuffer: OUTPUT_MIB * 1024 * 1024,
  };
  return new Promise((resolve, reject) => {
    const all = ['-C', cwd, ...SETTINGS.flatMap((setting) => ['-c', setting]), ...args];
    const child = execFile('git', all, options, (error, stdout, stderr) => {
      if (!error || typeof error.code === 'number') resolve({ exitCode: Number(error?.code ?? 0), stdout, stderr });
      else if (hasCode(error, 'ENOENT')) reject(new Failure('git is not on PATH'));
      else if (hasCode(error, 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER')) {
        reject(new Failure(`git ${args[0]} printed more than ${OUTPUT_MIB} MiB`));
      } else if (error.killed) reject(new Failure(`git ${args[0]} took more than ${LIMIT_MINUTES} minutes`));
      else reject(new Failure(`git ${args[0]}: ${error.signal ?? error.message}`));
    });
    // A git that fails before reading its input reports that through its exit status.
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** An engine started from a git hook inherits variables that would point git at another repository. */
function hostEnvironment(): NodeJS.ProcessEnv {
  const isKept = (name: string): boolean => !name.startsWith('GIT_') || /^GIT_(CONFIG_|EXEC_PATH$)/.test(name);
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => isKept(name)));
}
