import { Failure, hasCode, messageOf } from '../../values/failure.ts';
import { type GitProcess, startGit } from './run-git.ts';

// The engine's own git commands. They run with limits, with no hooks, and with almost none of the engine's variables.

const LIMIT_MINUTES = 5;
const OUTPUT_MIB = 256;
const STDERR_CHARACTERS = 65_536;

const SETTINGS = [
  // These three would run the user's programs, or write in their repository.
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.safecrlf=false',
  'core.quotePath=false',
];

const HOST_VARIABLES = [
  ...['PATH', 'HOME', 'USER', 'TMPDIR', 'LD_LIBRARY_PATH', 'XDG_CONFIG_HOME'],
  ...['GIT_EXEC_PATH', 'GIT_CONFIG_GLOBAL', 'GIT_CONFIG_SYSTEM', 'GIT_CONFIG_NOSYSTEM'],
];

/** A repository as git is to see it: the directory, and the variables that choose its index and objects. */
export interface GitRepo {
  readonly cwd: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
  /** More settings, as `name=value`. */
  readonly settings?: readonly string[];
  /** The encoding of input and output. `latin1` preserves every byte of names and contents that are not UTF-8. */
  readonly encoding?: 'utf8' | 'latin1';
  /** Turns its output into text, in place of `encoding`. */
  readonly decode?: (bytes: Buffer) => string;
}

export interface GitResult {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** The output of a git command that has to succeed. */
export async function git(repo: GitRepo, args: readonly string[], input = ''): Promise<string> {
  const result = await tryGit(repo, args, input);
  if (result.exitCode !== 0) throw gitFailure(result);
  return result.stdout;
}

export function gitFailure({ exitCode, stderr }: GitResult): Failure {
  return new Failure(`git: ${stderr.trim().slice(-1024) || `exit status ${exitCode}`}`);
}

/** Throws only when git could not run to its end. */
export async function tryGit(repo: GitRepo, args: readonly string[], input = ''): Promise<GitResult> {
  const chunks: Buffer[] = [];
  let [bytes, stderr] = [0, ''];
  const { stdout, exitCode, stop } = start(repo, args, input, (text) => {
    stderr = (stderr + text).slice(-STDERR_CHARACTERS);
  });
  stdout.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes <= OUTPUT_MIB * 2 ** 20) chunks.push(chunk);
    else stop(new Failure(`git ${args[0]} printed more than ${OUTPUT_MIB} MiB`));
  });
  const tooSlow = (): void => stop(new Failure(`git ${args[0]} took more than ${LIMIT_MINUTES} minutes`));
  const timer = setTimeout(tooSlow, LIMIT_MINUTES * 60_000);
  try {
    const code = await exitCode;
    if (code === null) throw new Error('killed by a signal');
    const output = Buffer.concat(chunks);
    return { exitCode: code, stdout: repo.decode?.(output) ?? output.toString(repo.encoding), stderr };
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure(hasCode(error, 'ENOENT') ? 'git is not on PATH' : `git ${args[0]}: ${messageOf(error)}`);
  } finally {
    clearTimeout(timer);
  }
}

/** Output of any size. Git starts when the reading does. */
export async function* streamGit(repo: GitRepo, args: readonly string[]): AsyncGenerator<Buffer> {
  const { stdout, exitCode } = start(repo, args, '');
  // A reader that stops early closes the pipe, which ends git.
  exitCode.catch(() => {});
  yield* stdout;
  await exitCode;
}

function start(repo: GitRepo, args: readonly string[], input: string, onStderr?: (text: string) => void): GitProcess {
  const settings = [...SETTINGS, ...trustedDirectories(), ...(repo.settings ?? [])];
  return startGit(['-C', repo.cwd, ...settings.flatMap((each) => ['-c', each]), ...args], {
    env: { ...hostEnvironment(), LC_ALL: 'C', GIT_NO_LAZY_FETCH: '1', GIT_TERMINAL_PROMPT: '0', ...repo.env },
    signal: repo.signal,
    input: Buffer.from(input, repo.encoding),
    onStderr,
  });
}

/**
 * Git runs the filters that a checkout names, and an agent can write those. So it gets only what it needs to find its
 * programs and settings, and none of the engine's tokens.
 */
function hostEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(HOST_VARIABLES.map((name) => [name, process.env[name]]));
}

/** Containers often name the checkouts that git may trust in variables. Other settings there may hold tokens. */
function trustedDirectories(): string[] {
  return Object.entries(process.env)
    .filter(([name, key]) => /^GIT_CONFIG_KEY_\d+$/.test(name) && key?.toLowerCase() === 'safe.directory')
    .map(([name]) => `safe.directory=${process.env[name.replace('KEY', 'VALUE')]}`);
}

/** The output of a command that prints one value, or undefined if it fails. */
export async function askGit(repo: GitRepo, args: readonly string[]): Promise<string | undefined> {
  const { exitCode, stdout } = await tryGit(repo, args);
  return (exitCode === 0 && stdout.trim()) || undefined;
}

/** The records that a command prints with `-z`. */
export async function gitList(repo: GitRepo, args: readonly string[]): Promise<string[]> {
  return (await git(repo, args)).split('\0').filter(Boolean);
}

/** The lines that a command prints. One that reads its work from `input` is not started if there is none. */
export async function gitLines(repo: GitRepo, args: readonly string[], input?: Iterable<string>): Promise<string[]> {
  const text = input && joinRecords(input, '\n');
  return text === '' ? [] : (await git(repo, args, text)).split('\n').filter(Boolean);
}

/** Input for a command that reads one record up to each `end`. */
export function joinRecords(items: Iterable<string>, end = '\0'): string {
  return [...items].map((item) => item + end).join('');
}

/** Decodes text that was read as `latin1`, so that it can be shown. */
export function asUtf8(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString();
}
