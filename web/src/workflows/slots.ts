import type { SlotHistory } from '../../../src/api/schemas/workflows.ts';

export type Slot = SlotHistory['slots'][number];

/** One slot, or several in a row that were skipped for the same reason. */
export interface SlotGroup {
  readonly newest: Slot;
  oldest: Slot;
  count: number;
}

export function groupSlots(newestFirst: readonly Slot[]): SlotGroup[] {
  const groups: SlotGroup[] = [];
  for (const slot of newestFirst) {
    const last = groups.at(-1);
    if (last && slot.outcome === 'skipped' && slot.reason === last.newest.reason && slot.kind === last.newest.kind) {
      last.oldest = slot;
      last.count += 1;
    } else groups.push({ newest: slot, oldest: slot, count: 1 });
  }
  return groups;
}

/** The engine's reason, with advice that suits a schedule in place of that for a command line. */
export function reasonText(reason: string): string {
  return reason.replace(/: pass \S+=<\w+>/g, '; give it a default, or a value in the schedule’s params');
}
