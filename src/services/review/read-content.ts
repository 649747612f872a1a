import { WORKSPACE } from '../../run/workspace.ts';
import { Refusal } from '../../values/failure.ts';
import { type Bytes, streamFile, withBytes } from '../logs/run-file.ts';
import type { FileRef } from './change.ts';
import { artifactAt, copyOf } from './files/artifact-files.ts';
import { openTrees, treeAt } from './files/tree-files.ts';
import { roundOf, type Subject } from './read-reviews.ts';

export interface Content {
  readonly size: number;
  /** Opened on the first read, so a response that is never sent holds no file or process. */
  readonly bytes: AsyncIterable<Uint8Array>;
}

/**
 * A file as it was recorded in a round; in round 0, as the work found it. Nothing but what the journal names can be
 * read this way. `tail` keeps to that many bytes at the end of a listed file.
 */
export async function readContent(subject: Subject, round: number, ref: FileRef, tail?: number): Promise<Content> {
  return (await openContent(subject, round, ref))(tail);
}

/** Finds the file and checks it against its hash, once for any number of readings. */
async function openContent(subject: Subject, round: number, ref: FileRef): Promise<(tail?: number) => Content> {
  const artifact = ref.origin === 'artifact' ? artifactAt(subject, ref.path, round) : undefined;
  if (artifact?.blob) {
    const copy = await copyOf(subject, ref.path, artifact.blob);
    const size = await withBytes(copy, async (bytes) => bytes.size);
    return (tail = size) => {
      const start = Math.max(0, size - tail);
      return { size: size - start, bytes: streamFile({ ...copy, start }, size - start) };
    };
  }
  const tree = treeHolding(subject, ref, round);
  if (tree !== undefined) {
    const trees = await (await openTrees(subject, ref.source)).verified(subject.state);
    const file = await trees.find(tree, ref.path);
    if (file) return () => ({ size: file.size, bytes: trees.bytes(file) });
  }
  throw new Refusal('not-found', `round ${round} has no copy of ${ref.path}`);
}

function treeHolding(subject: Subject, { origin, source }: FileRef, round: number): string | undefined {
  if (origin !== 'earlier') return origin === 'tree' ? treeAt(subject, source, round) : undefined;
  const at = roundOf(subject, round || 1).evidence.trees.find(({ checkout }) => checkout === source);
  return round === 0 ? at?.committed : at?.start;
}

/** Like `readContent`, but for reading byte ranges. */
export async function contentBytes(subject: Subject, round: number, ref: FileRef): Promise<Bytes> {
  const content = await openContent(subject, round, ref);
  const { size } = content();
  return {
    size,
    async read(from, to): Promise<Buffer> {
      const rest = content(size - from);
      const parts: Uint8Array[] = [];
      let at = size - rest.size;
      for await (const chunk of rest.bytes) {
        if (at + chunk.length > from) parts.push(chunk.subarray(Math.max(0, from - at), to - at));
        at += chunk.length;
        if (at >= to) break;
      }
      return Buffer.concat(parts);
    },
  };
}

/** A file of a round by the name that a reviewer knows: a listed file, or else one in a checkout. */
export function refOf(subject: Subject, round: number, cited: string): FileRef {
  const { trees } = roundOf(subject, round || 1).evidence;
  const inside = trees.filter(({ checkout }) => checkout !== WORKSPACE && cited.startsWith(`${checkout}/`));
  const tree = inside.sort((a, b) => b.checkout.length - a.checkout.length)[0];
  if (tree) return { origin: 'tree', source: tree.checkout, path: cited.slice(tree.checkout.length + 1) };
  if (!trees[0] || artifactAt(subject, cited, round)) return { origin: 'artifact', source: '', path: cited };
  return { origin: 'tree', source: trees[0].checkout, path: cited };
}
