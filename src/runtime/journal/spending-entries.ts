import type { RunEvent } from '../../run/events.ts';
import type { RunState } from '../../run/state.ts';
import type { SpendingEntry } from '../../store/spending.ts';

/** The rows of spending for the latest events of a run, which go in the same commit. */
export function spendingEntries(
  { origin, position }: RunState,
  events: readonly RunEvent[],
  project: string,
  mask: (text: string) => string,
): SpendingEntry[] {
  const entries: SpendingEntry[] = [];
  for (const [index, event] of events.entries()) {
    if (event.type !== 'usage.recorded') continue;
    const { operation, launch, source, model, spend, at } = event;
    const caller =
      launch === undefined
        ? { entry: String(position - events.length + index + 1), model: mask(source) }
        : { entry: launchEntry(operation, launch), agent: mask(source), model: model && mask(model) };
    entries.push({ run: origin, root: origin.root ?? origin, project, at, spend, ...caller });
  }
  return entries;
}

export function launchEntry(operation: number, launch: number): string {
  return `${operation}.${launch}`;
}
