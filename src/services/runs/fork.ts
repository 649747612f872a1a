import { chmod, copyFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fetchFiles } from '../../cluster/files/fetch-files.ts';
import type { Actor, RunOrigin } from '../../run/events.ts';
import { eventsToFork } from '../../run/fork.ts';
import { stepLogs } from '../../run/log-paths.ts';
import type { Round, StepNode } from '../../run/node.ts';
import type { RunState } from '../../run/state.ts';
import { defaultBranch, revisionOf, workspaceOf } from '../../run/workspace.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { alreadyExists, newRun, whyNotCreated } from '../../runtime/create/new-run.ts';
import { openEnvironment } from '../../runtime/environment/open-environment.ts';
import { findRun, type RunAddress } from '../../runtime/journal/find-run.ts';
import { Journal } from '../../runtime/journal/journal.ts';
import { commitAndLog, RunLog } from '../../runtime/journal/run-log.ts';
import { removeDirectories } from '../../runtime/retention/remove.ts';
import { openRefs } from '../../runtime/steps/workspace/run-workspace.ts';
import { AREAS } from '../../store/files.ts';
import { Refusal } from '../../values/failure.ts';
import { runLabel, shortName } from '../../workflow/full-name.ts';
import { commitOf } from '../../workspace/private/repository.ts';
import { hasLocalSnapshot, snapshotsDir } from '../../workspace/private/snapshots.ts';
import { copyTree } from '../../workspace/storage/copy-tree.ts';
import { evidenceFilePath } from '../../workspace/storage/file-copies.ts';

export interface ForkRequest {
  readonly run: RunAddress;
  readonly round: number;
  /** Needed only if several steps have such a round. */
  readonly step?: string;
  readonly id?: string;
  readonly actor?: Actor;
}

/** Makes a run that waits at an earlier round of another, with that round's files, outputs and feedback. */
export async function forkRun(engine: Engine, request: ForkRequest): Promise<Pick<RunOrigin, 'key' | 'name' | 'id'>> {
  const source = await Journal.open(engine, await findRun(engine, request.run));
  const { problem } = await openEnvironment(engine, source);
  const { workflow, origin } = source.state;
  if (problem) throw new Refusal('conflict', `run ${runLabel(origin)} cannot be forked here: ${problem}`);
  const { node, round } = findRound(source.state, request);
  const inherited = eventsToFork(workflow, await source.events(), node.id, round.number);

  const { params: settledParams, labels, variables, selector, queue, only, places } = origin;
  const same = { settledParams, labels, variables, selector, only, defaultWorkingDir: places.defaultWorkingDir };
  const own = {
    title: origin.title,
    item: origin.item,
    id: request.id,
    actor: request.actor,
    queue: queue === shortName(origin.name) ? undefined : queue,
  };
  const fork = await newRun(engine, { ...same, ...own, loaded: source.loaded, trigger: 'manual' });
  const { key, name, id, places: forkPlaces } = fork.state.origin;
  const { toPin, host } = await openEnvironment(engine, fork);
  if (toPin) fork.stagePinned(engine.cluster?.pins.write(fork, toPin) ?? toPin);
  const from = { key: origin.key, name, id: origin.id };
  for (const event of inherited) fork.stage(event, event.at);
  fork.stage({ type: 'workspace.forked', from, node: node.id, branch: defaultBranch(fork.state.origin) });
  fork.stage({ type: 'run.ended', status: 'waiting' });
  fork.silenceStaged();

  const git = await engine.privateCheckouts();
  const { repo, branch, snapshot } = workspaceOf(fork.state);
  const refs = await openRefs({ engine, journal: fork, variables: host }, repo, new AbortController().signal);
  const update = { ...snapshot, branch, run: `${name}:${id}`, snapshots: snapshotsDir(forkPlaces.evidenceDir) };
  try {
    for (const area of AREAS) await fetchFiles(engine, source.state, area);
    await copyFiles(engine, source.state, fork.state, round);
    for (const base of basesOf(fork.state)) await git.obtainBase(refs, workspaceOf(fork.state), base);
    if (await commitOf(refs.repo, `refs/heads/${branch}`)) {
      if (await engine.store.findRun(name, id)) throw alreadyExists(name, id);
      throw new Refusal('conflict', `the branch ${branch} exists already; give the fork another id`);
    }
    const filesystem = engine.cluster?.site.filesystem;
    if (filesystem && hasLocalSnapshot(forkPlaces.evidenceDir)) fork.stage({ type: 'run.bound', filesystem });
    await commitAndLog(fork);
  } catch (error) {
    await removeDirectories(engine, [forkPlaces.dataDir]);
    throw whyNotCreated(error, fork.state.origin);
  }
  await engine.cluster?.openRun(fork, new RunLog(fork, {})).storeAll();
  // The run comes before its branch, so that the store settles rival requests, and a crash leaves the id free or used.
  await git.updateBranch(refs, { ...update, isSpent: false });
  return { key, name, id };
}

function findRound(state: RunState, request: ForkRequest): { node: StepNode; round: Round } {
  const title = `run ${runLabel(state.origin)}`;
  if (!state.workspace)
    throw new Refusal('invalid', `${title} has no workspace, so its rounds have no files to go on from`);
  const found = [...state.steps.nodes.values()]
    .filter(({ id, step }) => request.step === undefined || [id, step.id].includes(request.step))
    .flatMap((node) => node.rounds.filter(({ number }) => number === request.round).map((round) => ({ node, round })));
  const [first] = found;
  if (!first)
    throw new Refusal(
      'not-found',
      `${title} has no round ${request.round}${request.step ? ` of "${request.step}"` : ''}`,
    );
  if (found.length === 1) return first;
  const steps = found.map(({ node }) => `"${node.id}"`).join(' and ');
  throw new Refusal('invalid', `${steps} each have a round ${request.round}; name the step that is meant`);
}

function basesOf({ nodes }: RunState): Set<string> {
  return new Set([...nodes.values()].flatMap(({ rounds }) => rounds.flatMap((round) => revisionOf(round)?.base ?? [])));
}

/** The artifacts that the round listed are as it showed them. The others are as they are now. */
async function copyFiles({ files }: Engine, source: RunState, fork: RunState, { evidence }: Round): Promise<void> {
  const [from, to] = [source.origin.places, fork.origin.places];
  for (const area of ['evidenceDir', 'workDir', 'artifactsDir'] as const) {
    if (from[area] && to[area] && files.exists(from[area])) await copyTree(from[area], to[area], () => true);
  }
  const copy = async (path: string, target: string): Promise<void> => {
    if (!files.exists(path)) return;
    files.makeDir(dirname(target));
    files.remove(target);
    await copyFile(path, target);
    await chmod(target, 0o600);
  };
  for (const { path, blob, isMasked } of evidence.files) {
    if (blob && !isMasked && to.artifactsDir)
      await copy(evidenceFilePath(from.evidenceDir, blob), join(to.artifactsDir, path));
  }
  for (const node of fork.nodes.values()) {
    for (const mark of new Set(node.attempts.map(({ logs }) => logs))) {
      const [was, now] = [stepLogs(source.origin, node, mark), stepLogs(fork.origin, node, mark)];
      for (const stream of ['stdout', 'stderr', 'activity'] as const) await copy(was[stream], now[stream]);
    }
  }
}
