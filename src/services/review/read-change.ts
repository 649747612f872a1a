import { Failure, Refusal } from '../../values/failure.ts';
import type { Hunk } from '../../workspace/diff/hunks.ts';
import { type Change, type FileRef, keyOf, type Placement, type ReviewFile, type Span } from './change.ts';
import type { LineComment } from './comments/line-comments.ts';
import { placeComment } from './comments/place-comments.ts';
import { Versions } from './comments/versions.ts';
import { artifactAt, artifactFile } from './files/artifact-files.ts';
import { isPatch } from './files/file-kinds.ts';
import { patchFiles } from './files/patch-files.ts';
import { earlierFiles, treeFiles, unchangedFile } from './files/tree-files.ts';
import { decisionOf, roundOf, type Subject } from './read-reviews.ts';

/** How many bytes of artifacts are sent with the list of files. The rest is fetched file by file. */
const ARTIFACT_BYTES_AT_ONCE = 2 * 1024 * 1024;

/** The evidence of round `to`, against round `from` or the start of the work, with earlier comments in their places. */
export async function readChange(subject: Subject, span: Span): Promise<Change> {
  checkSpan(subject, span);
  const { evidence } = roundOf(subject, span.to);
  const problems: string[] = [];
  let files: ReviewFile[] = [];
  for (const tree of evidence.trees) {
    files = files.concat(await orProblem(problems, tree.checkout, () => treeFiles(subject, span, tree)));
  }
  let bytesLeft = ARTIFACT_BYTES_AT_ONCE;
  for (const file of evidence.files) {
    const listed = await orProblem(problems, file.path, async () => {
      const patched = isPatch(file.path) ? await patchFiles(subject, span, file.path) : [];
      if (patched.length > 0) return patched;
      const described = await artifactFile(subject, span, file, (file.size ?? 0) <= bytesLeft);
      if (described.hunks?.length) bytesLeft -= file.size ?? 0;
      return [described];
    });
    files = files.concat(listed);
  }
  for (const tree of evidence.trees) {
    files = files.concat(await orProblem(problems, tree.checkout, () => earlierFiles(subject, span, tree)));
  }
  const commented = await orProblem(problems, 'the earlier comments', () => withComments(subject, span, files));
  return { ...span, files: commented.length > 0 ? commented : files, problems: [...new Set(problems)] };
}

/** The hunks of a file that `readChange` left them out of. */
export async function readHunks(subject: Subject, span: Span, ref: FileRef): Promise<readonly Hunk[]> {
  checkSpan(subject, span);
  const tree = roundOf(subject, span.to).evidence.trees.find(({ checkout }) => checkout === ref.source);
  const artifact = artifactAt(subject, ref.path, span.to);
  let file: ReviewFile | undefined;
  if (ref.origin === 'tree' && tree) [file] = await treeFiles(subject, span, tree, ref.path);
  if (ref.origin === 'earlier' && tree) [file] = await earlierFiles(subject, span, tree, ref.path);
  if (ref.origin === 'artifact' && artifact) file = await artifactFile(subject, span, artifact, true);
  if (!file?.hunks) throw new Refusal('not-found', `${ref.path} is not part of this change`);
  return file.hunks;
}

/** Moves comments that were written on one round, and not sent, to the same lines of a later one. */
export async function carryComments(
  subject: Subject,
  span: Span,
  comments: readonly LineComment[],
): Promise<(Placement | null)[]> {
  checkSpan(subject, span);
  const versions = new Versions(subject);
  const placements: (Placement | null)[] = [];
  for (const comment of comments)
    placements.push((await placeComment(versions, comment, span.from, span.to))[0] ?? null);
  return placements;
}

function checkSpan(subject: Subject, { from, to }: Span): void {
  roundOf(subject, to);
  if (from >= to) throw new Refusal('invalid', `round ${to} can be compared only with an earlier round, not ${from}`);
}

/** Turns a failure to read one part into a problem, so that the rest of the evidence is still shown. */
async function orProblem(problems: string[], what: string, read: () => Promise<ReviewFile[]>): Promise<ReviewFile[]> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof Failure || (error instanceof Error && 'code' in error))) throw error;
    problems.push(`could not read ${what}: ${error.message}`);
    return [];
  }
}

async function withComments(subject: Subject, span: Span, changed: readonly ReviewFile[]): Promise<ReviewFile[]> {
  const files = new Map(changed.map((file) => [keyOf(file), file]));
  const versions = new Versions(subject);
  // Comments within the span add their files even if unchanged, so that the reviewer sees a comment that was ignored.
  for (const round of subject.node.rounds.slice(0, span.to).reverse()) {
    const { by = '', comments = [] } = decisionOf(subject.node, round) ?? {};
    const bringsFiles = round.number >= span.from;
    for (const [index, comment] of comments.entries()) {
      for (const { file: ref, place } of await placeComment(versions, comment, round.number, span.to)) {
        let file = files.get(keyOf(ref));
        if (!file && bringsFiles && ref.origin === 'tree') file = await unchangedFile(subject, ref, span.to);
        const placed = { round: round.number, index, by, comment, place };
        if (file) files.set(keyOf(ref), { ...file, comments: [...file.comments, placed] });
      }
    }
  }
  return [...files.values()].map((file) => ({
    ...file,
    comments: file.comments.toSorted((a, b) => a.round - b.round),
  }));
}
