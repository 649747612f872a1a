import { type Digest, digestOf } from '../../run/insights/digest.ts';
import type { RunState } from '../../run/state.ts';
import type { RunChange, Store } from '../../store/store.ts';
import { StoreFailure } from '../../values/failure.ts';
import type { Workflow } from '../../workflow/workflow.ts';
import { storedDefinition } from '../definition/definition.ts';
import { parseEvent } from './event-text.ts';

/** Adds its digest to the change that finishes a run. */
export async function withDigest(store: Store, { workflow, origin }: RunState, change: RunChange): Promise<RunChange> {
  const stored = await store.events(change.key, 0, change.expectedSeq);
  // The run has been deleted in the meantime, so the commit will be refused.
  if (stored.length < change.expectedSeq) return change;
  const digest = digestOfTexts(workflow, [...stored, ...change.events]);
  return { ...change, digest: digest && { rootKey: origin.root?.key ?? origin.key, digest } };
}

/** Makes the digests of these runs, which ended before the store kept any. */
export async function fillDigests(store: Store, keys: readonly string[]): Promise<void> {
  for (const key of keys) {
    // A damaged run must not keep the others from being counted, or itself from being deleted.
    const digest = await readDigest(store, key).catch((error) => {
      if (error instanceof StoreFailure) throw error;
    });
    if (digest) await store.digests.fill(key, digest);
  }
}

async function readDigest(store: Store, key: string): Promise<Digest | undefined> {
  const texts = await store.events(key, 0);
  const first = texts[0] === undefined ? undefined : parseEvent(texts[0], new Map());
  if (first?.type !== 'run.created') return undefined;
  const { definition, file, document } = first.origin;
  return digestOfTexts((await storedDefinition(store, definition)).locate(file, document).workflow, texts);
}

/** The events are read with no secrets, so that none can reach the digest. */
function digestOfTexts(workflow: Workflow, texts: readonly string[]): Digest | undefined {
  return digestOf(
    workflow,
    texts.map((text) => parseEvent(text, new Map())),
  );
}
