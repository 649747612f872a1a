import { isAbsolute, join, posix } from 'node:path';
import type { ExecutionContext } from '../../actions/action.ts';
import { isWithin, physicalPath, resolvePath } from '../../actions/paths.ts';
import { Failure } from '../../values/failure.ts';
import { parseVolume, type Volume } from '../../workflow/steps/container/formats.ts';
import { layoutOf } from '../../workspace/private/layout.ts';
import { type OwnedRun, withParentRuns } from '../context/owned-run.ts';
import { allQuestionsDir } from '../context/questions-dir.ts';

/**
 * A new container's volumes: those written, and the run's artifacts, workspace and questions at the paths that they have
 * on the host. A missing directory is created, since Docker would create it for root and Podman would fail.
 */
export async function mountsOf(
  texts: readonly string[],
  context: ExecutionContext,
  run: OwnedRun,
  questionDir?: string,
): Promise<string[]> {
  const { files } = run.engine;
  const { workspaceDir } = run.environment;
  const ownDirs = [run.journal.state.origin.places.artifactsDir ?? [], workspaceDir ?? []].flat();
  const written = texts
    .map(parseVolume)
    .map((volume) => (volume.isBind ? { ...volume, source: resolvePath(volume.source, context) } : volume));
  const questions = questionDir ? [bind(questionDir, questionDir, 'rw')] : [];
  for (const { source } of [...written, ...questions].filter(({ isBind }) => isBind)) {
    await refuseEscape(source, [...ownDirs, allQuestionsDir(run.journal.state)]);
    if (!files.exists(source)) files.makeDir(source);
  }
  const writable = [...ownDirs.map((dir) => bind(dir, dir, 'rw')), ...questions, ...written];
  // Git on the host runs the programs that a `.git` names.
  const gitDirs = writable
    .filter(({ source }) => source === workspaceDir)
    .map(({ source, target }) => bind(join(source, '.git'), posix.join(target, '.git'), 'ro'));
  const objects = borrowedObjects(run).map((dir) => bind(dir, dir, 'ro'));
  const byTarget = new Map([...objects, ...gitDirs, ...writable].map((volume) => [volume.target, volume]));
  return Array.from(byTarget.values(), ({ source, target, mode }) => {
    if (source.includes(':')) throw new Failure(`container: cannot mount ${source}, because its path has a colon`);
    return `${source}:${target}:${mode}`;
  });
}

function bind(source: string, target: string, mode: string): Volume {
  return { source, target, mode, isBind: true };
}

/** An earlier step's container could have left a link there, to get any directory of the host. */
async function refuseEscape(source: string, ownDirs: readonly string[]): Promise<void> {
  for (const dir of ownDirs.filter((each) => isWithin(each, source))) {
    if (!isWithin(await physicalPath(dir), await physicalPath(source))) {
      throw new Failure(`container: cannot mount ${source}, because it is a link that leads out of ${dir}`);
    }
  }
}

/** The objects of the user's repository, without which git cannot read the workspace's history. */
function borrowedObjects(run: OwnedRun): string[] {
  const owner = withParentRuns(run).find(({ journal }) => journal.state.workspace)?.journal.state;
  const list = owner && join(layoutOf(owner.origin.places.dataDir).gitDir, 'objects/info/alternates');
  return ((list && run.engine.files.read(list)?.toString()) || '').split('\n').filter(isAbsolute);
}
