import { WORKSPACE } from '../../../run/workspace.ts';
import type { FileRef, Placement } from '../change.ts';
import { isPatch } from '../files/file-kinds.ts';
import { citedPath } from '../files/tree-files.ts';
import { roundOf, type Subject } from '../read-reviews.ts';
import { followLines, hasQuote, type Lines } from './follow-lines.ts';
import type { LineComment } from './line-comments.ts';
import type { Versions } from './versions.ts';

/** Where a comment on round `made` belongs in round `shown`: in a checkout, a patch of it, or a listed file. */
export async function placeComment(
  versions: Versions,
  comment: LineComment,
  made: number,
  shown: number,
): Promise<Placement[]> {
  const candidates: { ref: FileRef; seen?: Lines }[] = [];
  for (const ref of filesCalled(versions.subject, comment.path, made)) {
    const known = comment.removed ? await versions.earlier(ref, made) : [await versions.lines(ref, made)];
    if (known.some(Boolean)) candidates.push({ ref, seen: known.find((lines) => lines && hasQuote(lines, comment)) });
  }
  // A checkout and the listed files may each have a `plan.md`; the quote tells which was meant.
  const meant = candidates.some(({ seen }) => seen) ? candidates.filter(({ seen }) => seen) : candidates;
  const placements: Placement[] = [];
  for (const { ref, seen } of meant) {
    const file = await versions.renamed(ref, made, shown);
    const now = await versions.lines(file, shown);
    const place = now ? followLines(seen ?? (await versions.lines(ref, made)), now, comment) : { isChanged: true };
    // Lines that were removed have changed if they are back, as they are in a file that a patch no longer touches.
    const isBack = now ? !place.isChanged : file.origin === 'patch';
    placements.push({ file, place: comment.removed ? { ...place, isChanged: isBack } : place });
  }
  return placements;
}

function filesCalled(subject: Subject, cited: string, round: number): FileRef[] {
  const { trees, files } = roundOf(subject, round).evidence;
  const inTrees = trees.map(({ checkout: source }): FileRef => {
    const path = source !== WORKSPACE && cited.startsWith(`${source}/`) ? cited.slice(source.length + 1) : cited;
    return { origin: 'tree', source, path };
  });
  return [
    ...inTrees.filter((ref) => ref.path !== cited || citedPath(subject, ref) === cited),
    ...files
      .filter(({ path }) => isPatch(path))
      .map(({ path }): FileRef => ({ origin: 'patch', source: path, path: cited })),
    { origin: 'artifact', source: '', path: cited },
  ];
}
