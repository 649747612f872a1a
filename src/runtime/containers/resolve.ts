import type { ExecutionContext } from '../../actions/action.ts';
import { isWithin } from '../../actions/paths.ts';
import { Failure } from '../../values/failure.ts';
import { AS_REQUIRED, type ResolveOptions, resolveText } from '../../values/resolve.ts';
import type { Scope, Variables } from '../../values/scope.ts';
import { holdsSecret } from '../../values/secrets.ts';
import type { ContainerSpec } from '../../workflow/container.ts';
import type { OwnedRun } from '../context/owned-run.ts';
import { resolveEnv } from '../environment/resolve-env.ts';
import { mountsOf } from './mounts.ts';

const STRICT: ResolveOptions = { unresolved: 'fail-variables-too' };

/** Resolves all but `env` and `shell`. `questionDir` is where an agent in it may leave a question for a person. */
export async function resolveContainer(
  spec: ContainerSpec,
  context: ExecutionContext,
  run: OwnedRun,
  questionDir?: string,
): Promise<ContainerSpec> {
  const { scope } = context;
  const resolve = async (text: string, options: ResolveOptions): Promise<string> => {
    const resolved = await resolveText(text, scope, options);
    if (resolved === text || !holdsSecret(resolved, scope.secrets ?? new Map())) return resolved;
    throw new Failure(
      `container: "${text}" holds a secret, and other users of this machine can read a command line; pass it in env`,
    );
  };
  const one = async (text: string | undefined): Promise<string | undefined> => {
    const resolved = text && (await resolve(text, STRICT)).trim();
    if (text && !resolved) throw new Failure(`container: "${text}" resolved to nothing`);
    return resolved;
  };
  const all = (texts: readonly string[], options: ResolveOptions): Promise<string[]> =>
    Promise.all(texts.map((text) => resolve(text, options)));
  const volumes = await all(spec.volumes, { ...STRICT, host: run.environment.host });
  return {
    ...spec,
    image: await one(spec.image),
    exec: await one(spec.exec),
    name: await one(spec.name),
    user: await one(spec.user),
    workingDir: (await one(spec.workingDir)) ?? (spec.image && workspaceCwd(context.cwd, run)),
    network: await one(spec.network),
    volumes: await mountsOf(volumes, context, run, questionDir),
    ports: await all(spec.ports, STRICT),
    // A variable that the workflow lacks may be one of the container's.
    command: await all(spec.command, AS_REQUIRED),
    entrypoint: spec.entrypoint && (await all(spec.entrypoint, AS_REQUIRED)),
    createFlags: await all(spec.createFlags, STRICT),
  };
}

/** The values of `container.env`. */
export async function containerVariables({ env }: ContainerSpec, scope: Scope): Promise<Variables> {
  if (env.length === 0) return new Map();
  const variables = new Map(scope.variables);
  return new Map(await resolveEnv(env, variables, (text) => resolveText(text, { ...scope, variables }, AS_REQUIRED)));
}

/** The directory, if it lies in the workspace, which a new container has at the same path. */
export function workspaceCwd(cwd: string, { environment: { workspaceDir } }: OwnedRun): string | undefined {
  return workspaceDir !== undefined && isWithin(workspaceDir, cwd) ? cwd : undefined;
}
