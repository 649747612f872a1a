import { join, resolve } from 'node:path';
import { Failure } from '../../values/failure.ts';
import { type HostPattern, hostOfUrl } from '../../values/hosts.ts';
import { isWithin } from '../real-paths.ts';
import { AGENT_CLIS, type AgentCli } from './agent-clis.ts';
import { CACHES, CREDENTIAL_STORES, type Environment, pathInHome, SETTINGS_WITH_TOKENS } from './home-paths.ts';

/**
 * - `write` and `read` give just that access.
 * - `visible` undoes the hiding of a directory above it, and changes nothing elsewhere.
 * - `temporary` is replaced by an empty, writable directory.
 * - `overlay` can be read and written, but what is written is thrown away.
 */
export type Access = 'write' | 'read' | 'visible' | 'hidden' | 'temporary' | 'overlay';

/** A rule holds for a path and all below it, until a deeper rule. Of two rules for one path, the later wins. */
export interface Rule {
  readonly path: string;
  readonly access: Access;
  /** What appears at `path` in place of what is there. */
  readonly from?: string;
}

/** A directory in which a CLI keeps its state, and the run's own copy of it. */
export interface AgentState {
  readonly path: string;
  readonly copy: string;
  /** Tells the CLI where the directory is. */
  readonly variable?: string;
  /** The names of the files in it that hold the login. Only these are shared with the user's directory. */
  readonly credentials: readonly string[];
  /** A file that the CLI keeps beside the directory until `variable` is set, and in it from then on. */
  readonly beside?: string;
}

/** What a sandboxed command may write, see and reach. Whatever no rule covers is read-only. Paths are absolute. */
export interface Policy {
  readonly home: string;
  readonly rules: readonly Rule[];
  /** Directories in which a sandboxed command may have planted links, which no rule may follow out. */
  readonly untrusted: readonly string[];
  /** Paths that the workflow names. A socket there, or directly in there, stays reachable. */
  readonly named: readonly string[];
  /** Writable directories to make first, if they are missing. */
  readonly created: readonly string[];
  /** Files that would make git run something later. If the command creates one, it is removed. */
  readonly forbidden: readonly string[];
  /** Settings that are shown without their tokens. */
  readonly scrubbed: readonly string[];
  /** Where there is no overlay, a cache's variable points to `fallback` instead. */
  readonly caches: readonly { readonly path: string; readonly variable?: string; readonly fallback: string }[];
  readonly state: readonly AgentState[];
  /** Absent when the network is open. */
  readonly network?: readonly HostPattern[];
  /** The data directory of the Reprise home, whose server has to refuse the command. */
  readonly dataDir: string;
}

export interface PolicyFacts {
  /** The engine's variables, with `HOME`, and the command's. */
  readonly host: Environment;
  readonly env: Environment;
  readonly cwd: string;
  /** The run's working directory. */
  readonly workingDir: string;
  /** The workflow's `sandbox`, with absolute paths. */
  readonly write: readonly string[];
  readonly read: readonly string[];
  readonly network?: readonly HostPattern[];
  /** The name of the coding agent's CLI, if the command is one. */
  readonly agent?: string;
  readonly reprise: { readonly dataDir: string; readonly paths: readonly string[] };
  readonly run: {
    readonly logDirs: readonly string[];
    readonly artifactsDir?: string;
    readonly cacheDir: string;
    readonly stateDir: string;
  };
  readonly workspace?: {
    readonly path: string;
    /** The object directories that its repository borrows from, and the copy of the user's hooks. */
    readonly borrowed: readonly string[];
    readonly userCheckouts: readonly string[];
  };
}

/** Where daemons and desktops keep their sockets. */
const RUNTIME_DIRS = ['/run', '/var/run'];
const TEMPORARY_DIRS = ['/tmp', '/var/tmp'];
/** The parts of a `.git` that name programs, or lead git to another directory that does. */
const GIT_CONTROLS = ['config', 'hooks', 'commondir', 'config.worktree', 'modules', 'worktrees'];
const SERVICE_VARIABLE = /(_BASE_URL|_API_BASE|^AMP_URL|^OLLAMA_HOST)$/;

export function policyFor(facts: PolicyFacts): Policy {
  const { host, env, cwd, run, workspace, reprise } = facts;
  const home = host.HOME ?? '/';
  const isInWorkspace = workspace !== undefined && isWithin(cwd, workspace.path);
  const root = isInWorkspace ? workspace.path : cwd;
  if (isWithin(home, root)) {
    throw new Failure(
      `the sandbox cannot hold a step that works in ${root}, because it could change your shell's profile and ` +
        "your agents' settings; set working_dir to the project's directory",
    );
  }
  // A store may be in its usual place, and also where the user's variables or the workflow's have moved it.
  const variables = { ...host, ...env };
  const environments = [{ HOME: home }, host, variables];
  const inHome = (paths: readonly string[]): string[] => [
    ...new Set(environments.flatMap((each) => paths.flatMap((path) => pathInHome(path, each)))),
  ];
  const cli = Object.entries(AGENT_CLIS).find(([name]) => name === facts.agent)?.[1];
  const logins = Object.values(AGENT_CLIS).flatMap(({ dirs }) =>
    dirs.flatMap(({ path, variable, beside }) => [path, ...present(beside, variable && `$${variable}`)]),
  );
  const gitDir = join(root, '.git');
  const gitControls = GIT_CONTROLS.map((name) => join(gitDir, name));
  const caches = CACHES.flatMap(({ path, variable }, index) =>
    pathInHome(path, variables).map((dir) => ({
      path: resolve(cwd, (variable && env[variable]) || dir),
      variable,
      fallback: join(run.cacheDir, String(index)),
    })),
  );
  const programDirs = (env.PATH ?? '').split(':').filter((dir) => dir.startsWith('/'));
  const untrusted = [root, facts.workingDir, ...facts.write].filter((dir) => !isWithin(home, dir));
  return {
    home,
    rules: [
      ...rules('visible', [home, '/etc/resolv.conf', ...programDirs]),
      ...rules('hidden', [...RUNTIME_DIRS, ...present(host.XDG_RUNTIME_DIR, host.TMPDIR)]),
      ...rules('temporary', TEMPORARY_DIRS),
      ...rules('hidden', [...inHome([...CREDENTIAL_STORES, ...logins]), ...reprise.paths]),
      ...rules('hidden', workspace?.userCheckouts ?? []),
      ...rules('visible', [...run.logDirs, ...(workspace?.borrowed ?? []), ...facts.read]),
      ...rules('write', present(root, run.artifactsDir)),
      // A workspace's repository is the run's own. Any other is the user's, and their git runs what it says.
      ...(isInWorkspace ? [...rules('write', [gitDir]), ...rules('read', gitControls)] : rules('read', [gitDir])),
      ...rules('write', facts.write),
    ],
    untrusted,
    created: facts.write.filter((path) => !untrusted.some((dir) => dir !== path && isWithin(path, dir))),
    named: [...facts.read, ...facts.write],
    forbidden: isInWorkspace ? gitControls : [],
    scrubbed: inHome(SETTINGS_WITH_TOKENS).map((path) => resolve(path)),
    caches: caches.filter(({ path }) => ![root, ...facts.write].some((dir) => isWithin(path, dir))),
    state: cli ? stateOf(cli, facts) : [],
    network: facts.network && [...facts.network, ...(facts.agent === undefined ? [] : serviceOf(cli, env))],
    dataDir: reprise.dataDir,
  };
}

function stateOf({ dirs }: AgentCli, { host, env, run }: PolicyFacts): AgentState[] {
  const variables = { ...host, ...env };
  return dirs.flatMap(({ path, variable, beside, credentials = [] }, index) => {
    const moved = variable && env[variable];
    return pathInHome(moved || path, variables).map((dir) => ({
      path: resolve(dir),
      copy: join(run.stateDir, String(index)),
      variable,
      credentials,
      beside: moved || !beside ? undefined : pathInHome(beside, variables)[0],
    }));
  });
}

/** The hosts of an agent's model service: the usual ones, and any that its variables name. */
function serviceOf(cli: AgentCli | undefined, env: Environment): HostPattern[] {
  const named = Object.entries(env).flatMap(([name, url = '']) =>
    SERVICE_VARIABLE.test(name) ? (hostOfUrl(url.includes('://') ? url : `http://${url}`) ?? []) : [],
  );
  return [...(cli?.hosts ?? []).map((host) => ({ host, port: 443 })), ...named];
}

function rules(access: Access, paths: readonly string[]): Rule[] {
  return paths.map((path) => ({ path: resolve(path), access }));
}

function present(...paths: readonly (string | undefined)[]): string[] {
  return paths.flatMap((path) => path || []);
}
