import { timeText } from '../../values/time.ts';
import { DAY_MS } from '../budget.ts';
import { type Figures, figuresOf } from './figures.ts';
import type { PieceOfWork } from './piece-of-work.ts';

export const DEFAULT_DAYS = 30;
const MOST_DAYS_SHOWN_SINGLY = 45;

/** `name` is null for the runs whose agent or model is not known. */
export type Group = Figures & { readonly name: string | null };

export interface Report {
  readonly since: string;
  readonly total: Figures;
  readonly byWorkflow: Group[];
  readonly byAgent: Group[];
  readonly byModel: Group[];
  readonly interval: 'day' | 'week';
  /** Oldest first, empty intervals included. `start` is a date. */
  readonly overTime: (Figures & { readonly start: string })[];
}

/** The start of so many days in UTC, the last of which is today. */
export function periodStart(now: number, days: number): number {
  return (Math.floor(now / DAY_MS) - days + 1) * DAY_MS;
}

/** `work` is what has ended since `periodStart`. */
export function reportOf(work: readonly PieceOfWork[], now: number, days: number): Report {
  const since = periodStart(now, days);
  const interval = days > MOST_DAYS_SHOWN_SINGLY ? 'week' : 'day';
  const startOf = (at: number): number => {
    const daysIn = interval === 'week' ? (new Date(at).getUTCDay() + 6) % 7 : 0;
    return Math.max(since, periodStart(at, daysIn + 1));
  };
  // Another machine's clock may be ahead of this one's.
  const byStart = grouped(work, ({ endedAt }) => startOf(Math.min(endedAt, now)));
  const starts = new Set(Array.from({ length: days }, (_, day) => startOf(since + day * DAY_MS)));
  return {
    since: timeText(since),
    total: figuresOf(work),
    byWorkflow: groupsBy(work, 'workflow'),
    byAgent: groupsBy(work, 'agent'),
    byModel: groupsBy(work, 'model'),
    interval,
    overTime: [...starts].map((at) => ({ start: timeText(at).slice(0, 10), ...figuresOf(byStart.get(at) ?? []) })),
  };
}

/** The group with the most runs comes first. */
function groupsBy(work: readonly PieceOfWork[], field: 'workflow' | 'agent' | 'model'): Group[] {
  return [...grouped(work, (each) => each[field] ?? null)]
    .map(([name, members]) => ({ name, ...figuresOf(members) }))
    .sort((a, b) => b.runs - a.runs || (a.name ?? '').localeCompare(b.name ?? ''));
}

function grouped<Key>(work: readonly PieceOfWork[], keyOf: (each: PieceOfWork) => Key): Map<Key, PieceOfWork[]> {
  const groups = new Map<Key, PieceOfWork[]>();
  for (const each of work) {
    const members = groups.get(keyOf(each));
    if (members) members.push(each);
    else groups.set(keyOf(each), [each]);
  }
  return groups;
}
