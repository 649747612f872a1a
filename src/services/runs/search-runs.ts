import { isFinished, runStatuses } from '../../run/status.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { RunFilter, RunRow } from '../../store/store.ts';
import { stripGlob } from '../../values/glob-strip.ts';

export interface RunSearch extends Omit<RunFilter, 'limit'> {
  readonly nameContains?: string;
  readonly labels?: readonly string[];
  /** Leaves out the runs from before this time that have finished. */
  readonly finishedSince?: number;
}

const PAGE = 500;

/** In the order of `Store.listRuns`, a page at a time. `expected` is how many the caller is likely to take. */
export async function* searchRuns(engine: Engine, search: RunSearch, expected = PAGE): AsyncGenerator<RunRow> {
  const { finishedSince, ...rest } = search;
  if (finishedSince !== undefined) {
    const parts: RunSearch[] = [{ ...rest, from: finishedSince }];
    const statuses = (search.statuses ?? runStatuses).filter((status) => !isFinished(status));
    if (statuses.length > 0) parts.push({ ...rest, to: finishedSince, statuses });
    for (const part of search.isOldestFirst ? parts.reverse() : parts) yield* searchRuns(engine, part, expected);
    return;
  }
  const part = search.nameContains?.toLowerCase() ?? '';
  for (let { after } = search, limit = expected; ; limit = PAGE) {
    const rows = await engine.store.listRuns({ ...search, after, limit });
    yield* rows.filter((row) => row.name.toLowerCase().includes(part) && hasLabels(row.labels, search.labels ?? []));
    if (rows.length < limit) return;
    after = rows.at(-1);
    // The embedded store answers at once, so a long search would otherwise hold up everything else.
    await engine.clock.nextTurn();
  }
}

/** Each filter is `key=value`, `key` for any value, or either after `!` for its absence. `*` and `?` are wildcards. */
export function hasLabels(labels: readonly string[], filters: readonly string[]): boolean {
  return filters.every((filter) => {
    const wanted = filter.trim().toLowerCase().replace(/^!/, '');
    const isThere = labels.some((label) => fits(wanted.includes('=') ? label : label.replace(/=.*/s, ''), wanted));
    return wanted === '' || isThere !== filter.trim().startsWith('!');
  });
}

function fits(text: string, glob: string): boolean {
  return text === glob || (/[*?]/.test(glob) && stripGlob(text, glob, { suffix: false, longest: true }) === '');
}
