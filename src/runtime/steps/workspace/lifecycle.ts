import { join } from 'node:path';
import type { EventOf } from '../../../run/events.ts';
import { defaultBranch, type WorkspaceOrigin } from '../../../run/workspace.ts';
import { resolveText } from '../../../values/resolve.ts';
import type { Work } from '../../context/work.ts';
import { resolveDirectory } from '../../environment/environment.ts';
import { defaultBase } from './default-base.ts';
import { openRefs, RunWorkspace, sweepMark } from './run-workspace.ts';

type Outcome = Pick<EventOf<'workspace.ended'>, 'branchState'>;

/** Performs a `workspace` operation: opens the workspace for an attempt of the run, or puts it away after one. */
export async function tendWorkspace(work: Work): Promise<Outcome> {
  const { purpose } = work.operation;
  if (purpose !== 'open') return putAway(work, purpose === 'close');
  if (!work.state.workspace) await create(work);
  const workspace = await RunWorkspace.of(work);
  await workspace?.save('person');
  await workspace?.prepare();
  return {};
}

/** Whatever would keep the work from landing is refused here, before an agent is paid for it. */
async function create(work: Work): Promise<void> {
  const { run, state, signal } = work;
  const git = await run.engine.privateCheckouts();
  const { scope, repositoryDir } = run.environment;
  const resolve = async (text?: string): Promise<string | undefined> =>
    text && resolveText(text, scope, { host: new Map(), unresolved: 'fail-variables-too' });
  const spec = state.workflow.workspace;
  const named = await resolve(spec?.repo);
  const location = named && git.isUrl(named) ? named : await resolveDirectory(spec?.repo ?? '.', scope, repositoryDir);
  const refs = await openRefs({ ...run, variables: run.environment.host }, location, signal);
  const repo = git.isUrl(location) ? location : refs.repo.cwd;
  const baseName = (await resolve(spec?.base)) ?? (await defaultBase(run.engine, state.origin, repo));
  const { commit: base, ...from } = await git.findBase(refs, location, baseName);
  const workspace: WorkspaceOrigin = {
    ...from,
    repo,
    branch: (await resolve(spec?.branch)) ?? defaultBranch(state.origin),
    copy: await Promise.all(spec?.copy.map(async (path) => (await resolve(path)) ?? '') ?? []),
  };
  await git.checkSupported(refs.repo, base);
  for (const { body } of state.workflow.steps) {
    if (body.kind !== 'action' || body.action !== 'git.land' || run.engine.script) continue;
    const { via = 'merge', wait = true } = body.inputs;
    if (via === 'merge' || via === 'push') await git.findTarget(refs, workspace, via);
    if (via === 'pull_request')
      await (await import('./pull-request.ts')).checkPullRequest(work, refs, workspace, wait === true);
  }
  await git.pin(refs, base);
  await git.claimBranch(refs, workspace.branch, base);
  await work.driver.record([{ type: 'workspace.created', workspace, base, tree: await git.treeOf(refs.repo, base) }]);
}

/** Leaves the latest work on the run's branch. The directory is removed only once that has succeeded. */
async function putAway(work: Work, hasEnded: boolean): Promise<Outcome> {
  const { name, id } = work.state.origin;
  // A stop is one of the reasons to come here, so it must not cut this short.
  const workspace = await RunWorkspace.of(work, new AbortController().signal, work);
  if (!workspace) return {};
  const { directory } = workspace;
  // What keeps the directory below must keep it from the sweep too.
  if (hasEnded) work.run.engine.files.remove(sweepMark(work.run.engine, work.run.journal.key));
  const { unreadable = [] } = (await workspace.save()) ?? {};
  const git = await work.run.engine.privateCheckouts();
  const refs = await workspace.refs();
  const { snapshot, landed, branch } = workspace.facts;
  await git.obtainBase(refs, workspace.facts, snapshot.base);
  const isDone = [landed?.tree, await git.treeOf(refs.repo, snapshot.base)].includes(snapshot.tree);
  const update = { ...snapshot, branch, run: `${name}:${id}`, snapshots: directory.snapshots };
  const branchState = await git.updateBranch(refs, { ...update, isSpent: hasEnded && isDone });
  if (!hasEnded) return { branchState };
  // An agent's conversations stay for a retry, unless its work has landed.
  const sandboxDir = join(work.state.origin.places.dataDir, 'sandbox', landed ? '' : 'cache');
  await work.run.engine.files.removeTree(sandboxDir).catch(() => {});
  if (unreadable.length === 0 || landed) await directory.exclusively(() => directory.remove());
  else work.run.log.notice(`${directory.layout.checkout} is kept, since no snapshot has all of it: ${unreadable[0]}`);
  return { branchState };
}
