import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Launch, LaunchResult } from '../../process/launch.ts';
import { emptyScope } from '../../values/scope.ts';
import { temporaryDirectory, testAttempt } from '../attempt.fixture.ts';

type Values = Record<string, string>;

export interface Setting {
  /** The workflow's shell. */
  root?: string[];
  defaultShell?: string;
  defaultShellArgs?: string[];
  params?: Values;
  consts?: Values;
  variables?: Values;
  secrets?: Values;
  host?: Values;
  step?: object;
  sections?: object;
  overrides?: object;
}

export const noShell = { words: [], packages: [] };

/** An attempt, and a place for probes, that starts real processes. `bin` in its directory leads the PATH. */
export function processAttempt(setting: Setting = {}) {
  const cwd = temporaryDirectory();
  const privateDir = join(temporaryDirectory(), "it's private");
  mkdirSync(privateDir);
  const launches: Launch[] = [];
  const map = (values = {}) => new Map<string, string>(Object.entries(values));
  let privateFiles = 0;
  const probe = async (launch: Launch, options: { timeoutMs?: number } = {}) => {
    launches.push(launch);
    return start(launch, options.timeoutMs);
  };
  const attempt = testAttempt({
    cwd,
    workflow: {
      shell: { ...noShell, words: setting.root ?? [], defaultShellArgs: setting.defaultShellArgs },
      sections: setting.sections ?? {},
    },
    step: { name: 'step', body: { kind: 'action' }, ...setting.step },
    defaultShell: setting.defaultShell ?? 'sh',
    scope: {
      ...emptyScope,
      consts: map(setting.consts),
      params: map(setting.params),
      variables: map({ ...setting.variables, ...setting.secrets }),
      secrets: map({ ...setting.secrets }),
      inherited: map({ PATH: `${cwd}/bin:/usr/bin:/bin`, HOME: join(cwd, 'home') }),
    },
    hostVariables: map(setting.host),
    privatePath: (name) => join(privateDir, `${++privateFiles}-${name}`),
    mask: (text) => Object.values(setting.secrets ?? {}).reduce((masked, one) => masked.replaceAll(one, '***'), text),
    async launch(launch, options) {
      const result = await probe(launch);
      if (!(result.error && options?.hasFallback)) attempt.stdout(result.stdout);
      attempt.stderr(result.stderr);
      return result;
    },
    ...setting.overrides,
  });
  const write = (path: string, content: string, mode = 0o755) => {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), content, { mode });
  };
  return Object.assign(attempt, { launches, probe, write, routerValue: (name) => ({ triage: 'high' })[name] });
}

function start(launch: Launch, timeout?: number): LaunchResult {
  const { commands, cwd, env, stdin, files = {} } = launch;
  for (const [path, content] of Object.entries(files)) writeFileSync(path, content, { mode: 0o600 });
  const input = stdin && ('text' in stdin ? stdin.text : readFileSync(stdin.file));
  let [stdout, stderr] = ['', ''];
  let end: Pick<LaunchResult, 'ending' | 'exitCode' | 'error'> = { ending: 'exited', exitCode: 0 };
  for (const { program, args } of commands) {
    const ran = spawnSync(program, args, { cwd, env, input, timeout, encoding: 'utf8', maxBuffer: 2 ** 26 });
    stdout += ran.stdout ?? '';
    stderr += ran.stderr ?? '';
    if (ran.error?.code === 'ETIMEDOUT') end = { ending: 'timed-out', exitCode: 124, error: 'timed out' };
    else if (!ran.pid) end = { ending: 'not-started', exitCode: 1, error: ran.error?.message };
    else if (ran.status !== 0)
      end = { ending: 'exited', exitCode: ran.status ?? -1, error: `exit status ${ran.status}` };
    if (end.error) break;
  }
  for (const path of Object.keys(files)) rmSync(path);
  return { ...end, stdout, stderr, stdoutTail: stdout.slice(-1024), stderrTail: stderr.slice(-1024) };
}

/** A `run` as the loader reads it. */
export function runBody(run: string | string[], words: string[] = [], packages: string[] = []) {
  const form = typeof run === 'string' && run.includes('\n') ? 'script' : 'commands';
  return { kind: 'run', form, texts: [run].flat(), shell: { words, packages } } as const;
}
