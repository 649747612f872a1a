import type { Store } from '../../../store/store.ts';
import type { Work } from '../../context/work.ts';

const SPACE = { scope: 'landing', namespace: '' };
const POLL_MS = 100;

interface Holder {
  readonly key: string;
  /** As `name:id`. */
  readonly run: string;
  readonly process: string;
}

/**
 * Lands while no other run lands on this branch, on any machine. That only spares checks on a base that is about to
 * move: a fast-forward is safe without it, so the turn of a process that has died is simply taken.
 */
export async function inTurn<T>(
  work: Work,
  branch: string,
  onWait: (run: string) => void,
  land: () => Promise<T>,
): Promise<T> {
  const { store, clock, id: process } = work.run.engine;
  const { key, name, id } = work.state.origin;
  const mine = JSON.stringify({ key, run: `${name}:${id}`, process } satisfies Holder);
  for (let waitsFor: string | undefined; ; ) {
    work.signal.throwIfAborted();
    const entry = await store.keyValues.get(SPACE, branch);
    const holder: Holder | null = JSON.parse(entry?.value ?? 'null');
    const isTaken = holder && holder.key !== key && (await isAtWork(store, holder));
    const turn = isTaken ? undefined : await store.keyValues.put(SPACE, branch, mine, entry?.version ?? 0);
    if (turn) {
      const release = (): Promise<unknown> => store.keyValues.put(SPACE, branch, 'null', turn.version);
      return land().finally(() => work.driver.withStoreRetry(release));
    }
    if (holder && holder.run !== waitsFor) onWait(holder.run);
    waitsFor = holder?.run;
    await clock.sleep(POLL_MS, work.signal);
  }
}

/** A process that lives on may have lost the run, in an outage of the store that also kept it from ending its turn. */
async function isAtWork(store: Store, { key, process }: Holder): Promise<boolean> {
  const row = await store.run(key);
  return row?.status === 'running' && row.owner === process && !row.isOrphaned;
}
