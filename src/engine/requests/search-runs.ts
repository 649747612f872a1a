import { isFinished, runStatuses } from '../../run/status.ts';
import type { RunFilter, RunRow } from '../../store/store.ts';
import { stripGlob } from '../../values/glob-strip.ts';
import type { Engine } from '../engine.ts';

export interface RunSearch extends Omit<RunFilter, 'limit'> {
  readonly nameContains?: string;
  readonly labels?: readonly string[];
  /** Leaves out the runs from before this time that have finished. */
  readonly finishedSince?: number;
}

const PAGE = 500;

/** Newest first, a page at a time. */
export async function* searchRuns(engine: Engine, search: RunSearch): AsyncGenerator<RunRow> {
  const { finishedSince, ...rest } = search;
  if (finishedSince !== undefined) {
    yield* searchRuns(engine, { ...rest, from: finishedSince });
    const statuses = (search.statuses ?? runStatuses).filter((status) => !isFinished(status));
    if (statuses.length > 0) yield* searchRuns(engine, { ...rest, to: finishedSince, statuses });
    return;
  }
  const part = search.nameContains?.toLowerCase() ?? '';
  for (let { after } = search; ; ) {
    const rows = await engine.store.listRuns({ ...search, after, limit: PAGE });
    yield* rows.filter((row) => row.name.toLowerCase().includes(part) && hasLabels(row.labels, search.labels ?? []));
    if (rows.length < PAGE) return;
    after = rows.at(-1);
    // The embedded store answers at once, so a long search would otherwise hold up everything else.
    await new Promise(setImmediate);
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
