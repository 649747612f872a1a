import { dirname } from 'node:path';
import type { RunState } from '../../run/state.ts';
import { absolutePath } from '../../settings/home.ts';
import { agentVariables, inheritedVariables, otelVariables, toolchainVariables } from '../../settings/inherited.ts';
import { messageOf } from '../../values/failure.ts';
import { findReferences } from '../../values/references.ts';
import { type ResolveOptions, resolveText } from '../../values/resolve.ts';
import type { Scope, UnresolvedEntry, Variables } from '../../values/scope.ts';
import { whyNotInScope } from '../../values/unresolved.ts';
import { layoutOf } from '../../workspace/private/layout.ts';
import type { LoadedWorkflow } from '../definition/definition.ts';
import type { Host } from '../host/host.ts';
import { type DotenvFile, variablesOf } from './dotenv.ts';
import { hostReads, type Pinned } from './pinned.ts';
import { resolveEnv } from './resolve-env.ts';
import { baseDirOf, declaredScope, protectedVariables, stepNames } from './run-scope.ts';
import { declaredSecrets, type OwnSecrets, secretsToMask, splitByAgent } from './run-secrets.ts';

/** What every step of a run starts from. */
export interface RunEnvironment {
  readonly scope: Scope;
  /** For the fields that may read the whole environment of the host. */
  readonly host: Variables;
  readonly workingDir: string;
  /** The checkout of the run's workspace, or of the one that it shares with a run above it. */
  readonly workspaceDir?: string;
  /** Where a workspace's repository is looked for. */
  readonly repositoryDir: string;
  readonly defaultShell: string;
  /** Everything to mask: the declared secrets and the credentials in dotenv files, a parent's too. */
  readonly secrets: Variables;
  /** Those of them that are never stored, and never put on a command line. */
  readonly declaredSecrets: Variables;
  /** The secrets that one coding agent alone gets, by its name. */
  readonly agentSecrets: ReadonlyMap<string, Variables>;
  /** The variables that a child run receives. */
  readonly handedDown: Variables;
  /** For coding agents: `handedDown` without an unnamed `.env`, and the host variables that only agents inherit. */
  readonly forAgents: { readonly handedDown: Variables; readonly inherited: Variables };
  /** Its own files first, then those of the runs above it. */
  readonly dotenvFiles: readonly DotenvFile[];
  readonly dotenvNames: readonly string[];
  /** Rises each time that the run is to read its dotenv files anew. */
  readonly dotenvReading: number;
  /** For a process that has no collector of its own to send the run's spans to. */
  readonly pinnedOtel: Variables;
  /** Why no step can start: a secret that could not be read, or a directory that does not resolve. */
  readonly problem?: string;
}

export interface EnvInputs {
  readonly host: Host;
  readonly loaded: LoadedWorkflow;
  readonly state: RunState;
  readonly context: Variables;
  readonly parent?: RunEnvironment;
}

/** Takes from this process what the run will keep, and resolves the root `env`. */
export async function pinEnvironment(inputs: EnvInputs): Promise<Pinned> {
  const { host, loaded, parent } = inputs;
  const { settings, variables, cwd } = host;
  const ofSteps = parent?.scope.inherited ?? inheritedVariables(variables, settings);
  const inherited = loaded.workflow.workspace ? new Map([...toolchainVariables(variables), ...ofSteps]) : ofSteps;
  const otel = [...otelVariables(variables, cwd)].filter(([name]) => !name.endsWith('_HEADERS'));
  return {
    inherited: [...inherited],
    agentInherited: [...(parent?.forAgents.inherited ?? agentVariables(variables))],
    host: parent ? [] : hostReads(loaded.definition, loaded.workflow, variables),
    env: await resolveRootEnv(inputs, inherited, parent?.host ?? variables),
    agentEnv: await resolveAgentEnv(inputs, inherited, parent?.host ?? variables),
    otel: otel.length > 0 ? otel : undefined,
    cwd,
    defaultShell: parent?.defaultShell ?? defaultShellOf(host),
  };
}

export function defaultShellOf({ settings, variables }: Host): string {
  return settings.defaultShell || variables.get('SHELL') || 'sh';
}

export async function resolveRootEnv(
  inputs: EnvInputs,
  inherited: Variables,
  host: Variables,
  above = fromAbove(inputs).forSteps,
): Promise<Pinned['env']> {
  const { state, context } = inputs;
  const { origin, workflow } = state;
  const fixed = (!origin.parent && inputs.host.test?.env) || new Map<string, string>();
  const variables = new Map([...above, ...origin.params.values, ...fixed, ...protectedVariables(context, origin)]);
  const scope = { ...declaredScope(workflow, origin.params), variables, inherited, context };
  const set = (name: string, value: string): unknown => variables.set(name, fixed.get(name) ?? value);
  return resolveEnv(workflow.env, { set }, (text) => resolveText(text, scope, { host }));
}

/** A child's `env: {KEY: "${KEY}"}` imports the host's key for its agents, even if its parent's `.env` has another. */
async function resolveAgentEnv(inputs: EnvInputs, inherited: Variables, host: Variables): Promise<Pinned['agentEnv']> {
  const { forSteps, forAgents } = fromAbove(inputs);
  if ([...forSteps].every(([name, value]) => forAgents.get(name) === value)) return undefined;
  return resolveRootEnv(inputs, inherited, new Map([...forSteps, ...host]), forAgents);
}

/** The paths and directories to search for dotenv files. Dotenv values and secrets cannot affect them. */
export async function dotenvSearch(inputs: EnvInputs, pinned: Pinned): Promise<[paths: string[], dirs: string[]]> {
  const { origin, workflow } = inputs.state;
  const host = hostOf(inputs, pinned);
  const scope = scopeOver(inputs, pinned, layered(inputs, pinned.env, [], fromAbove(inputs).forSteps));
  const written = workflow.namesDotenv ? [...workflow.dotenv, '.env'] : workflow.dotenv;
  const paths = await Promise.all(written.map((path) => resolveText(path, scope, { host })));
  return [
    paths.map((path) => (path.startsWith('~') ? absolutePath(path, host) : path)),
    [await rootDirectory(inputs, pinned, scope, 'keep'), dirname(origin.file)],
  ];
}

/** Puts the run's variables together: once for its steps, and once for its coding agents. */
export async function buildEnvironment(
  inputs: EnvInputs,
  pinned: Pinned,
  files: readonly DotenvFile[],
  own: OwnSecrets,
): Promise<RunEnvironment> {
  const { state, parent, host } = inputs;
  const above = fromAbove(inputs);
  const named = files.filter(({ isNamed }) => isNamed);
  const forSteps = layered(inputs, pinned.env, files, above.forSteps);
  const forAgents = layered(inputs, pinned.agentEnv ?? pinned.env, named, above.forAgents);
  const { shared, byAgent } = splitByAgent(own, state.workflow.secrets);
  const base = scopeOver(inputs, pinned, forSteps, shared.values);
  const hostVariables = hostOf(inputs, pinned);
  const scope = {
    ...base,
    ...stepNames(state.workflow),
    secrets: declaredSecrets(own, parent),
    unresolved: [...(parent?.scope.unresolved ?? []), ...(base.unresolved ?? []), ...leftInEnv(inputs, pinned, base)],
    isOnHost: (name: string): boolean => hostVariables.has(name),
  };
  let problem: string | undefined;
  const { workflow, origin } = state;
  const rootDir = await rootDirectory(inputs, pinned, scope, 'fail-variables-too').catch((error) => {
    problem = `working_dir: ${messageOf(error)}`;
    return state.origin.places.workDir;
  });
  const handDown = (...layers: Variables[]): Variables =>
    new Map(layers.flatMap((layer) => [...layer]).filter(([name]) => !/^\d+$/.test(name)));
  return {
    scope,
    host: hostVariables,
    workingDir: (workflow.workspace && workspaceDirOf(state)) ?? rootDir,
    workspaceDir: workspaceDirOf(state, parent),
    repositoryDir: rootDir === origin.places.workDir ? baseDirOf(origin) : rootDir,
    defaultShell: pinned.defaultShell,
    secrets: secretsToMask(own, files, pinned, parent),
    declaredSecrets: scope.secrets,
    agentSecrets: byAgent,
    handedDown: handDown(forSteps, shared.values),
    forAgents: {
      handedDown: handDown(forAgents, shared.values, shared.forAgents),
      inherited: new Map(pinned.agentInherited ?? agentVariables(host.variables)),
    },
    dotenvFiles: [...files, ...(parent?.dotenvFiles ?? [])],
    dotenvNames: [...variablesOf(files).keys()],
    dotenvReading: dotenvReading(inputs),
    pinnedOtel: new Map(pinned.otel),
    problem,
  };
}

/** Counts re-readings of the dotenv files. Only a manual retry of the root run causes one, in all its descendants. */
export function dotenvReading({ parent, state }: EnvInputs): number {
  return parent?.dotenvReading ?? (state.inheritance ? state.inheritance.dotenvReading : state.manualRetries) ?? 0;
}

/** The references that the root `env` has kept as written. */
function leftInEnv({ state }: EnvInputs, pinned: Pinned, scope: Scope): UnresolvedEntry[] {
  return state.workflow.env.flatMap(({ value }, index) =>
    findReferences(value)
      .filter(({ text }) => pinned.env[index]?.[1].includes(text))
      .map(({ text, path }): UnresolvedEntry => [text, whyNotInScope(path, scope)]),
  );
}

/** Merges the run's variables, lowest precedence first. */
function layered({ state }: EnvInputs, env: Pinned['env'], files: readonly DotenvFile[], above: Variables): Variables {
  const { params, variables = {} } = state.origin;
  const dotenv = [...variablesOf(files)].filter(([name]) => !params.supplied?.includes(name));
  return new Map([...params.values, ...env, ...dotenv, ...above, ...Object.entries(variables)]);
}

function scopeOver({ state, context }: EnvInputs, pinned: Pinned, variables: Variables, own?: Variables): Scope {
  return {
    ...declaredScope(state.workflow, state.origin.params),
    variables: new Map([...variables, ...protectedVariables(context, state.origin), ...(own ?? [])]),
    inherited: new Map(pinned.inherited),
    context,
  };
}

function fromAbove({ parent, state }: EnvInputs): { forSteps: Variables; forAgents: Variables } {
  if (parent) return { forSteps: parent.handedDown, forAgents: parent.forAgents.handedDown };
  const { variables = {}, agentVariables = variables } = state.inheritance ?? {};
  return { forSteps: new Map(Object.entries(variables)), forAgents: new Map(Object.entries(agentVariables)) };
}

function hostOf({ parent, host }: EnvInputs, pinned: Pinned): Variables {
  return parent?.host ?? pinnedHost(host.variables, pinned);
}

function pinnedHost(live: Variables, pinned: Pinned): Variables {
  const host = new Map([...live, ...pinned.inherited]);
  for (const [name, value] of pinned.host) {
    if (value === null) host.delete(name);
    else host.set(name, value);
  }
  return host;
}

export function workspaceDirOf({ workflow, origin }: RunState, parent?: RunEnvironment): string | undefined {
  return workflow.workspace ? layoutOf(origin.places.dataDir).checkout : parent?.workspaceDir;
}

async function rootDirectory(
  { state: { workflow, origin }, parent }: EnvInputs,
  pinned: Pinned,
  scope: Scope,
  unresolved: ResolveOptions['unresolved'],
): Promise<string> {
  const written = workflow.workingDir;
  // A `.` must not lead a child out of the workspace, into the checkout that its file came from.
  const shared = workflow.workspace ? undefined : parent?.workspaceDir;
  if (shared) return resolveDirectory(written ?? '.', scope, shared, unresolved);
  if (!written) return origin.places.defaultWorkingDir ?? origin.places.workDir;
  return resolveDirectory(written, scope, written.startsWith('$') ? pinned.cwd : baseDirOf(origin), unresolved);
}

export async function resolveDirectory(
  written: string,
  scope: Scope,
  base: string,
  unresolved: ResolveOptions['unresolved'] = 'fail-variables-too',
): Promise<string> {
  return absolutePath(await resolveText(written, scope, { host: new Map(), unresolved }), scope.inherited, base);
}
