import { pieceOfWork } from '../../run/insights/piece-of-work.ts';
import { periodStart, type Report, reportOf } from '../../run/insights/report.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { fillDigests } from '../../runtime/journal/digests.ts';

/** `unreadable` counts the runs that are in no figure, because their journals are damaged. */
export async function readInsights({ store, clock }: Engine, days: number): Promise<Report & { unreadable: number }> {
  await fillDigests(store, await store.digests.unfilled());
  const now = clock.now();
  const families = await store.digests.families(periodStart(now, days));
  const work = families.flatMap(({ root, descendants }) => (root ? pieceOfWork(root, descendants) : []));
  return { ...reportOf(work, now, days), unreadable: families.length - work.length };
}
