import { fetchFiles } from '../../cluster/files/fetch-files.ts';
import { bestOfIn } from '../../run/best-of.ts';
import { isFinished } from '../../run/status.ts';
import { workspaceContextOf } from '../../run/workspace.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { openEnvironment } from '../../runtime/environment/open-environment.ts';
import { newId } from '../../runtime/host/ids.ts';
import { Journal } from '../../runtime/journal/journal.ts';
import { openRefs, sweepMark } from '../../runtime/steps/workspace/run-workspace.ts';
import { planSetup, setupFailure } from '../../runtime/steps/workspace/setup.ts';
import type { RunRow } from '../../store/store.ts';
import { Failure, Refusal } from '../../values/failure.ts';
import { maskText } from '../../values/secrets.ts';
import { runLabel } from '../../workflow/full-name.ts';

export interface OpenedWorkspace {
  readonly path: string;
  readonly notices: readonly string[];
}

/**
 * Gives a person the run's directory, making it again if need be. It runs nothing that an agent wrote: `setup` sees only
 * the base, and the directory's git config and hooks are reset.
 */
export async function openWorkspace(engine: Engine, row: RunRow, signal: AbortSignal): Promise<OpenedWorkspace> {
  const journal = await Journal.open(engine, row);
  const { scope, host, workingDir, defaultShell } = await openEnvironment(engine, journal);
  const { workspace, workflow, origin } = journal.state;
  if (!workspace) throw new Refusal('invalid', `run ${runLabel(row)} has no workspace`);
  await fetchFiles(engine, journal.state, 'evidence');
  const git = await engine.privateCheckouts();
  const refs = await openRefs({ engine, journal, variables: host }, workspace.repo, signal);
  const directory = new git.WorkspaceDirectory({ ...origin.places, origin: workspace, signal });
  const notices: string[] = [];

  const setUpBase = async (): Promise<void> => {
    const { launcher } = engine;
    const { launch, output } = await planSetup(engine, journal.state, {
      workflow,
      scope: { ...scope, context: new Map([...scope.context, ...workspaceContextOf(workspace)]) },
      cwd: workingDir,
      defaultShell,
      privatePath: (name): string => launcher.privatePath(name),
      mask: (text): string => maskText(text, journal.secrets),
    });
    const key = newId();
    const ref = { key, mark: `<${key}>`, secrets: [...journal.secrets], keeper: launcher.keeperId() };
    const failure = setupFailure(journal.state, await launcher.launch({ ...launch, ...output, ...ref }));
    if (failure) throw new Failure(failure);
    notices.push('workspace.setup has run on the base only, so it lacks any dependency that the change adds');
  };
  await directory.exclusively(async () => {
    // The run may have taken a snapshot while this waited for the directory.
    await journal.catchUp();
    if (isFinished(journal.state.status)) engine.files.remove(sweepMark(engine, row.key));
    const { snapshot } = journal.state.workspace ?? workspace;
    await git.obtainBase(refs, workspace, snapshot.base);
    const warn = (message: string): void => void notices.push(message);
    await directory.bringTo(snapshot, {
      repo: refs.repo,
      setUpBase: workflow.workspace?.setup ? setUpBase : undefined,
      warn,
    });
    await directory.resetSettings(refs.repo, snapshot.base);
  });
  if ([...journal.state.steps.nodes.values()].some((node) => bestOfIn(node) && node.pass.loop && !node.winner))
    notices.push('no candidate has been chosen yet, so these are the files that they began with; do not edit them');
  if (row.status === 'running') notices.push('the run is at work there, and its agent can change git settings again');
  return { path: directory.layout.checkout, notices };
}
