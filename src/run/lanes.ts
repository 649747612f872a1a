import { hasLabels, type Labels } from './placement.ts';
import type { RunState } from './state.ts';

// A push-back replaces a child and all that is below it, and a later step's child may work on what an earlier one left.
// So a parent remembers where each of its descendants left files, under the path of lanes that leads there.

/** What a child is about, as far as is known before it runs. */
export interface Errand {
  /** The same for each child that does the same work again, whatever feedback its params carry. */
  readonly lane: string;
  /** Stands for its item of `parallel` or `foreach`. */
  readonly item?: string;
  /** Where it works, apart from its own work directory. From a `$` on, a path could be anything. */
  readonly dirs: readonly string[];
  readonly hasAgent?: boolean;
}

/** Where a child has left files. */
export interface Trace extends Errand {
  readonly filesystem: string;
  /** Of the workers that were up there. */
  readonly labels: readonly Labels[];
}

/** A run that `dag.enqueue` has made. It reports to nobody, so whoever needs its files must ask where they are. */
export interface Queued extends Errand {
  readonly name: string;
  readonly id: string;
}

/** Begins the lane of a trace that a run was told of, and that none of its own descendants left. */
const OUTSIDE = '../';

function isWithin(dir: string, other: string): boolean {
  return `${dir}/`.startsWith(`${other}/`);
}

export function overlaps(dirs: readonly string[], others: readonly string[]): boolean {
  return dirs.some((a) => a !== '$' && others.some((b) => isWithin(a, b) || isWithin(b, a)));
}

export function mayOverlap(dirs: readonly string[], others: readonly string[]): boolean {
  const sure = (dir: string): string => (dir.includes('$') ? dir.slice(0, dir.indexOf('$')) : `${dir}/`);
  return dirs.some((a) => others.some((b) => sure(a).startsWith(sure(b)) || sure(b).startsWith(sure(a))));
}

export interface Choice {
  /** Without it, the child may go anywhere. */
  readonly filesystem?: string;
  /** Filesystems with a coding agent's edits in the child's directories, which it will not see. */
  readonly unseen: readonly string[];
  /** It goes where a coding agent has edited its directories. */
  readonly seesEdits: boolean;
  /** It could go to any of several that have such edits, and nothing says which it is to carry on. */
  readonly isTorn: boolean;
}

/** Where a new child must go. `traces` has the latest last. */
export function chooseFilesystem(traces: readonly Trace[], errand: Errand, selector: Labels | undefined): Choice {
  const isOwn = ({ lane }: Trace): boolean => lane === errand.lane;
  const isSameItem = ({ item }: Trace): boolean => item !== undefined && item === errand.item;
  const isSamePlace = ({ dirs }: Trace): boolean => overlaps(dirs, errand.dirs);
  const isOpen = ({ labels }: Trace): boolean => labels.some((each) => selector && hasLabels(each, selector));

  let candidates = traces.filter((trace) => isOwn(trace) || (isOpen(trace) && mayOverlap(trace.dirs, errand.dirs)));
  for (const isBetter of [isSamePlace, isOwn, isSameItem, ({ hasAgent }: Trace): boolean => hasAgent === true])
    if (candidates.some(isBetter)) candidates = candidates.filter(isBetter);
  // The latest is also where a slot has just come free, so the items of one step stay spread out.
  const chosen = candidates.at(-1);

  const isEdited = (trace: Trace): boolean => trace.hasAgent === true && isSamePlace(trace);
  const missed = traces.filter((trace) => isEdited(trace) && trace.filesystem !== chosen?.filesystem);
  const isRelevant = (trace: Trace): boolean => !errand.item || !trace.item || isSameItem(trace);
  return {
    filesystem: chosen?.filesystem,
    unseen: [...new Set(missed.filter(isRelevant).map(({ filesystem }) => filesystem))],
    seesEdits: traces.some((trace) => isEdited(trace) && trace.filesystem === chosen?.filesystem),
    isTorn: errand.hasAgent === true && !errand.item && missed.some((trace) => candidates.includes(trace)),
  };
}

/** What a parent has yet to learn from a child. `own` is the child's own trace, if it has left one. */
export function tracesFromChild(parent: RunState, { lane, item }: Errand, child: RunState, own?: Trace): Trace[] {
  const below = [...(child.traces?.values() ?? [])]
    .filter((trace) => !trace.lane.startsWith(OUTSIDE))
    .map((trace) => ({ ...trace, lane: `${lane}/${trace.lane}`, item: trace.item ?? item }));
  const text = (trace?: Trace): string =>
    JSON.stringify(trace && [trace.filesystem, trace.dirs, trace.labels, trace.hasAgent]);
  return [...below, ...(own ? [own] : [])].filter((trace) => text(parent.traces?.get(trace.lane)) !== text(trace));
}

/** What a new child needs to place children of its own. Other items are left out, or a fan-out would be quadratic. */
export function tracesForChild(traces: readonly Trace[], { lane, item, dirs }: Errand): Trace[] {
  return traces.flatMap((trace) => {
    if (trace.lane.startsWith(`${lane}/`)) return { ...trace, lane: trace.lane.slice(lane.length + 1) };
    const isWanted = dirs.includes('$') && trace.lane !== lane && (!item || !trace.item || trace.item === item);
    return isWanted ? { ...trace, lane: OUTSIDE + trace.lane } : [];
  });
}
