import { join } from 'node:path';
import type { EvidenceTree, FileFlag } from '../../run/evidence.ts';
import { type Revision, WORKSPACE } from '../../run/workspace.ts';
import { MAX_NAMED, sampleOf } from '../evidence/flag-files.ts';
import { type TreeRequest, withCarriedRounds } from '../evidence/record-tree.ts';
import { differences, treeOf } from '../git/objects.ts';
import { keepOutOfGit, Scratch } from '../snapshot/scratch.ts';
import { saveTrees } from '../storage/save-trees.ts';
import { ensureShadowRepo, setAlternates } from '../storage/shadow-repo.ts';
import { unaccountedLessons } from './lesson-files.ts';
import { objectsOf, type Repository } from './repository.ts';

export interface ShownRevision extends Revision {
  readonly repo: Repository;
  readonly snapshots: string;
  readonly branch: string;
  readonly handEdits: ReadonlySet<string>;
  /** The blob of each lesson that a reviewer's decision has put in the files. */
  readonly lessons: ReadonlyMap<string, string>;
  readonly byProducts?: readonly string[];
}

/** Records a snapshot as a round's evidence, in the form that a checkout's is. */
export function recordRevision(request: TreeRequest, shown: ShownRevision): Promise<EvidenceTree> {
  const { dir, secrets, signal } = request;
  const { repo, snapshots, base, tree, branch, handEdits, lessons, byProducts = [] } = shown;
  return Scratch.use(signal, async (scratch) => {
    await keepOutOfGit(dir);
    const objects = objectsOf(repo);
    const shadow = await ensureShadowRepo(dir, { root: WORKSPACE, objects, objectFormat: repo.objectFormat }, signal);
    await setAlternates(join(shadow, 'objects'), [objects, snapshots]);
    await scratch.addAlternate(join(shadow, 'objects'));
    const start = await treeOf(repo, base);
    const saved = await saveTrees(scratch, shadow, { pairs: [[start, tree]], secrets, tree, searchesUnchanged: true });
    const changes = await differences({ ...scratch.inShadow(shadow), encoding: 'utf8' }, start, tree, '--no-renames');
    const flags: [FileFlag, readonly string[]][] = [
      ['secret', saved.secretPaths],
      [
        'large',
        changes.filter(({ after }) => after && saved.withheld.get(after.hash) === 'large').map(({ path }) => path),
      ],
      ['lessonEdit', await unaccountedLessons(scratch.inShadow(shadow), tree, changes, lessons)],
      ['byOthers', changes.map(({ path }) => path).filter((path) => handEdits.has(path) && !lessons.has(path))],
      ['byProduct', byProducts],
    ];
    const found = flags
      .filter(([, paths]) => paths.length > 0)
      .map(([flag, paths]) => [flag, sampleOf(paths, MAX_NAMED)]);
    const flagged = found.length > 0 ? Object.fromEntries(found) : undefined;
    return withCarriedRounds(request, {
      checkout: WORKSPACE,
      tree,
      head: base,
      base,
      before: start,
      start,
      branch,
      flagged,
    });
  });
}
