import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { Refusal } from '../../values/failure.ts';
import { evidenceFilePath } from '../evidence/blobs.ts';
import { artifactAt } from './artifact-files.ts';
import type { FileRef } from './change.ts';
import type { Subject } from './read-reviews.ts';
import { openTrees, treeAt } from './tree-files.ts';

export interface Content {
  readonly size: number;
  /** Nothing is opened until they are read, so an answer that is never sent holds no file or process. */
  readonly bytes: AsyncIterable<Uint8Array>;
}

/**
 * A file as it was recorded in a round; in round 0, as the work found it. Nothing but what the journal names can be
 * read this way. `tail` keeps to that many bytes at the end of a listed file.
 */
export async function readContent(subject: Subject, round: number, ref: FileRef, tail?: number): Promise<Content> {
  const artifact = ref.origin === 'artifact' ? artifactAt(subject, ref.path, round) : undefined;
  if (artifact?.blob) {
    const path = evidenceFilePath(subject.state.origin.places.evidenceDir, artifact.blob);
    const { size } = await stat(path);
    const start = Math.max(0, size - (tail ?? size));
    return { size: size - start, bytes: lazily(() => createReadStream(path, { start })) };
  }
  const tree = ref.origin === 'tree' ? treeAt(subject, ref.source, round) : undefined;
  if (tree !== undefined) {
    const trees = await openTrees(subject, ref.source);
    const file = await trees.find(tree, ref.path);
    if (file) return { size: file.size, bytes: lazily(() => trees.bytes(file)) };
  }
  throw new Refusal('not-found', `round ${round} has no copy of ${ref.path}`);
}

async function* lazily(open: () => AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  yield* open();
}
