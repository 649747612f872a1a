import { basename, dirname, isAbsolute, join } from 'node:path';
import type { Launch } from '../../process/launch.ts';
import { type Policy, type PolicyFacts, policyFor } from '../../process/sandbox/policy.ts';
import { absolutePath } from '../../settings/home.ts';
import type { Settings } from '../../settings/settings.ts';
import { resolveText } from '../../values/resolve.ts';
import type { SandboxSpec } from '../../workflow/step.ts';
import { layoutAround } from '../../workspace/private/layout.ts';
import { hashOf } from '../host/ids.ts';
import { type OwnedRun, withParentRuns } from './owned-run.ts';

/** Gathers what the policy needs to know of a launch, its run and this machine. */
export async function launchPolicy(run: OwnedRun, launch: Launch, spec: SandboxSpec): Promise<Policy> {
  const { host } = run.engine;
  const { scope, workingDir } = run.environment;
  const { dataDir, artifactsDir } = run.journal.state.origin.places;
  const logDirs = withParentRuns(run).map(({ journal }) => journal.state.origin.places.logDir);
  const resolve = async (path: string): Promise<string> =>
    absolutePath(await resolveText(path, scope, { unresolved: 'fail-variables-too' }), host.variables, launch.cwd);
  // The directory tells an agent from its critics, which must not get settings that it wrote.
  const state = `${launch.agent}-${hashOf(launch.cwd).slice(0, 12)}`;
  return policyFor({
    host: { ...Object.fromEntries(host.variables), HOME: absolutePath('~', host.variables) },
    env: launch.env,
    cwd: launch.cwd,
    workingDir,
    write: [...(await Promise.all(spec.write.map(resolve))), ...(launch.writes ?? [])],
    read: await Promise.all(spec.read.map(resolve)),
    network: spec.network,
    agent: launch.agent,
    reprise: {
      dataDir: host.settings.paths.data,
      // A workflow may keep its runs' logs and artifacts outside the home.
      paths: [...homePaths(host.settings), ...[...logDirs, ...(artifactsDir ? [artifactsDir] : [])].map(dirname)],
    },
    run: { logDirs, artifactsDir, cacheDir: join(dataDir, 'sandbox/cache'), stateDir: join(dataDir, 'sandbox', state) },
    workspace: workspaceFacts(run),
  });
}

function homePaths({ paths, locator, databaseUrlFile }: Settings): string[] {
  const { configFile, baseConfig, homeWorkflows, data, logs, artifacts } = paths;
  const homes = [locator.DAGU_HOME, locator.REPRISE_DEFAULT_CONFIG_DIR, locator.REPRISE_DEFAULT_STATE_DIR];
  return [configFile, baseConfig, homeWorkflows, data, logs, artifacts, databaseUrlFile, ...homes].flatMap(
    (path) => path ?? [],
  );
}

function workspaceFacts(run: OwnedRun): PolicyFacts['workspace'] {
  const owner = withParentRuns(run).find(({ journal }) => journal.state.workspace)?.journal.state;
  const { workspaceDir } = run.environment;
  if (!owner?.workspace || !workspaceDir) return undefined;
  const { checkout, gitDir, hooks } = layoutAround(workspaceDir);
  // The engine's git directory borrows the same objects as the checkout's, and no agent can change its list.
  const alternates = run.engine.files.read(join(gitDir, 'objects/info/alternates'))?.toString() ?? '';
  const objects = alternates.split('\n').filter(isAbsolute);
  // If the user works in a linked worktree, the repository lies in another checkout of theirs.
  const repositories = objects.slice(0, 1).map(dirname);
  const mainCheckouts = repositories.map((dir) => (basename(dir) === '.git' ? dirname(dir) : dir));
  return {
    path: checkout,
    borrowed: [...objects, hooks],
    userCheckouts: [owner.workspace.repo, ...mainCheckouts].filter(isAbsolute),
  };
}
