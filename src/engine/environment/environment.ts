import { dirname } from 'node:path';
import type { RunState } from '../../run/state.ts';
import { absolutePath } from '../../settings/home.ts';
import { inheritedVariables } from '../../settings/inherited.ts';
import { messageOf } from '../../values/failure.ts';
import { type ResolveOptions, resolveText } from '../../values/resolve.ts';
import type { Scope, Variables } from '../../values/scope.ts';
import type { Located } from '../definition/definition.ts';
import { readDotenv } from '../dotenv.ts';
import type { Host } from '../engine.ts';
import { hostReads, type Pinned } from './pinned.ts';
import { declaredScope, protectedVariables } from './run-scope.ts';

/** What every step of a run starts from. */
export interface RunEnvironment {
  readonly scope: Scope;
  /** For the fields that may read the whole environment of the host. */
  readonly host: Variables;
  readonly workingDir: string;
  readonly defaultShell: string;
  /** Everything to mask, a parent's secrets too. */
  readonly secrets: Variables;
  /** The variables that a child run receives. */
  readonly handedDown: Variables;
  readonly dotenvNames: readonly string[];
  readonly warnings: readonly string[];
  /** Why no step can start: a secret that could not be read, or a directory that does not resolve. */
  readonly problem?: string;
}

export interface Setting {
  readonly host: Host;
  readonly located: Located;
  readonly state: RunState;
  readonly context: Variables;
  readonly parent?: RunEnvironment;
}

/** Takes from this process what the run will keep, and resolves the root `env`. */
export async function pinEnvironment(setting: Setting): Promise<Pinned> {
  const { host, located, parent } = setting;
  const { settings, variables, cwd } = host;
  const inherited = parent?.scope.inherited ?? inheritedVariables(variables, settings);
  return {
    inherited: [...inherited],
    host: parent ? [] : hostReads(located.definition, located.workflow, variables),
    env: await resolveRootEnv(setting, inherited, parent?.host ?? variables),
    cwd,
    defaultShell: parent?.defaultShell ?? defaultShellOf(host),
  };
}

export function defaultShellOf({ settings, variables }: Host): string {
  return settings.defaultShell || variables.get('SHELL') || 'sh';
}

export async function resolveRootEnv(setting: Setting, inherited: Variables, host: Variables): Promise<Pinned['env']> {
  const { state, context } = setting;
  const { origin, workflow } = state;
  const variables = new Map([...fromAbove(setting), ...origin.params.values, ...protectedVariables(context, origin)]);
  const scope = { ...declaredScope(workflow, origin.params), variables, inherited, context };
  const env: [string, string][] = [];
  for (const { name, value } of workflow.env) {
    const resolved = await resolveText(value, scope, { host });
    variables.set(name, resolved);
    env.push([name, resolved]);
  }
  return env;
}

/** Layers the run's variables, lowest first, reading dotenv files on the way. */
export async function buildEnvironment(setting: Setting, pinned: Pinned, own: Variables): Promise<RunEnvironment> {
  const { state, context, parent } = setting;
  const { origin, workflow } = state;
  const host = parent?.host ?? pinnedHost(setting.host.variables, pinned);
  const fixed = protectedVariables(context, origin);
  const fromParent = [...fromAbove(setting), ...Object.entries(origin.variables ?? {})];
  const layered = (dotenv: Variables): Map<string, string> =>
    new Map([...origin.params.values, ...pinned.env, ...dotenv, ...fromParent]);
  const scopeOver = (variables: Variables): Scope => ({
    ...declaredScope(workflow, origin.params),
    variables: new Map([...variables, ...fixed, ...own]),
    inherited: new Map(pinned.inherited),
    context,
  });

  const early = scopeOver(layered(new Map()));
  const paths = await Promise.all(workflow.dotenv.map((path) => resolveText(path, early, { host })));
  const homePaths = paths.map((path) => (path.startsWith('~') ? absolutePath(path, host) : path));
  const dotenv = readDotenv(homePaths, [await rootDirectory(setting, pinned, early, 'keep'), dirname(origin.file)]);

  const declared = layered(dotenv.variables);
  const scope = scopeOver(declared);
  let problem: string | undefined;
  const workingDir = await rootDirectory(setting, pinned, scope, 'fail-variables-too').catch((error) => {
    problem = `working_dir: ${messageOf(error)}`;
    return origin.places.workDir;
  });
  return {
    scope,
    host,
    workingDir,
    defaultShell: pinned.defaultShell,
    secrets: withParentSecrets(own, parent),
    handedDown: new Map([...declared, ...own].filter(([name]) => !/^\d+$/.test(name))),
    dotenvNames: [...dotenv.variables.keys()],
    warnings: dotenv.warnings,
    problem,
  };
}

function fromAbove({ parent, state }: Setting): Iterable<[string, string]> {
  return parent?.handedDown ?? Object.entries(state.inheritance?.variables ?? {});
}

export function withParentSecrets(own: Variables, parent?: RunEnvironment): Variables {
  const inherited = [...(parent?.secrets ?? [])].map(([name, value]): [string, string] => [`../${name}`, value]);
  return new Map([...inherited, ...own]);
}

function pinnedHost(live: Variables, pinned: Pinned): Variables {
  const host = new Map([...live, ...pinned.inherited]);
  for (const [name, value] of pinned.host) {
    if (value === null) host.delete(name);
    else host.set(name, value);
  }
  return host;
}

async function rootDirectory(
  { state: { workflow, origin } }: Setting,
  pinned: Pinned,
  scope: Scope,
  unresolved: ResolveOptions['unresolved'],
): Promise<string> {
  const written = workflow.workingDir;
  if (!written) return origin.places.defaultWorkingDir ?? origin.places.workDir;
  return resolveDirectory(written, scope, written.startsWith('$') ? pinned.cwd : dirname(origin.file), unresolved);
}

export async function resolveDirectory(
  written: string,
  scope: Scope,
  base: string,
  unresolved: ResolveOptions['unresolved'] = 'fail-variables-too',
): Promise<string> {
  return absolutePath(await resolveText(written, scope, { host: new Map(), unresolved }), scope.inherited, base);
}
