import { hasLabels, type Labels } from './placement.ts';
import type { RunState } from './state.ts';

// Chooses the machine for a child run. A push-back replaces a child with all its descendants, and a later step's child
// may need an earlier one's files. So a parent records where each descendant left files, by call path.

/** What is known of a child before it runs. Stored in `child.bound` and `child.queued` events. */
export interface ChildSpec {
  /** The call path: a hash of each call on the way to the child, joined by `/`. A push-back does not change it. */
  readonly lane: string;
  /** Identifies the child's item of `parallel` or `foreach`. */
  readonly item?: string;
  /** Its working directories, besides its scratch directory. A `$` starts an unresolved part that matches any path. */
  readonly dirs: readonly string[];
  readonly hasAgent?: boolean;
}

/** Where a child has left files. Stored under `trace`. */
export interface FileLocation extends ChildSpec {
  readonly filesystem: string;
  /** The labels of the workers that were up on that filesystem. */
  readonly labels: readonly Labels[];
}

/** A run that `dag.enqueue` created. It has no parent to report to, so its location has to be looked up. */
export interface EnqueuedRun extends ChildSpec {
  readonly name: string;
  readonly id: string;
}

/** Prefix for the call path of a location that was inherited from the parent run. */
const INHERITED = '../';

function isWithin(dir: string, other: string): boolean {
  return `${dir}/`.startsWith(`${other}/`);
}

export function overlaps(dirs: readonly string[], others: readonly string[]): boolean {
  return dirs.some((a) => a !== '$' && others.some((b) => isWithin(a, b) || isWithin(b, a)));
}

export function mayOverlap(dirs: readonly string[], others: readonly string[]): boolean {
  const knownPrefix = (dir: string): string => (dir.includes('$') ? dir.slice(0, dir.indexOf('$')) : `${dir}/`);
  return dirs.some((a) =>
    others.some((b) => knownPrefix(a).startsWith(knownPrefix(b)) || knownPrefix(b).startsWith(knownPrefix(a))),
  );
}

interface FilesystemChoice {
  /** Absent if the child may run anywhere. */
  readonly filesystem?: string;
  /** Filesystems with a coding agent's edits in the child's directories, which it will not see. */
  readonly unseen: readonly string[];
  /** The chosen filesystem has a coding agent's edits in the child's directories. */
  readonly seesEdits: boolean;
  /** Several filesystems have such edits, and nothing says which of them the child should continue. */
  readonly isAmbiguous: boolean;
}

/** Chooses the filesystem for a new child. `locations` is ordered oldest first. */
export function chooseFilesystem(
  locations: readonly FileLocation[],
  spec: ChildSpec,
  selector: Labels | undefined,
): FilesystemChoice {
  const isOwn = ({ lane }: FileLocation): boolean => lane === spec.lane;
  const isSameItem = ({ item }: FileLocation): boolean => item !== undefined && item === spec.item;
  const isSameDirectory = ({ dirs }: FileLocation): boolean => overlaps(dirs, spec.dirs);
  const matchesSelector = ({ labels }: FileLocation): boolean =>
    labels.some((each) => selector && hasLabels(each, selector));

  let candidates = locations.filter(
    (location) => isOwn(location) || (matchesSelector(location) && mayOverlap(location.dirs, spec.dirs)),
  );
  for (const isBetter of [
    isSameDirectory,
    isOwn,
    isSameItem,
    ({ hasAgent }: FileLocation): boolean => hasAgent === true,
  ])
    if (candidates.some(isBetter)) candidates = candidates.filter(isBetter);
  // The latest location is also where a worker's slot has just come free, so a step's items stay spread out.
  const chosen = candidates.at(-1);

  const isEdited = (location: FileLocation): boolean => location.hasAgent === true && isSameDirectory(location);
  const missed = locations.filter((location) => isEdited(location) && location.filesystem !== chosen?.filesystem);
  const isRelevant = (location: FileLocation): boolean => !spec.item || !location.item || isSameItem(location);
  return {
    filesystem: chosen?.filesystem,
    unseen: [...new Set(missed.filter(isRelevant).map(({ filesystem }) => filesystem))],
    seesEdits: locations.some((location) => isEdited(location) && location.filesystem === chosen?.filesystem),
    isAmbiguous: spec.hasAgent === true && !spec.item && missed.some((location) => candidates.includes(location)),
  };
}

/** The locations of a child (`own`) and of its descendants that the parent has not recorded yet. */
export function locationsFromChild(
  parent: RunState,
  { lane, item }: ChildSpec,
  child: RunState,
  own?: FileLocation,
): FileLocation[] {
  const below = [...(child.fileLocations?.values() ?? [])]
    .filter((location) => !location.lane.startsWith(INHERITED))
    .map((location) => ({ ...location, lane: `${lane}/${location.lane}`, item: location.item ?? item }));
  const text = (location?: FileLocation): string =>
    JSON.stringify(location && [location.filesystem, location.dirs, location.labels, location.hasAgent]);
  return [...below, ...(own ? [own] : [])].filter(
    (location) => text(parent.fileLocations?.get(location.lane)) !== text(location),
  );
}

/** The locations that a new child inherits. Those of other items are left out, or a fan-out would be quadratic. */
export function locationsForChild(locations: readonly FileLocation[], { lane, item, dirs }: ChildSpec): FileLocation[] {
  return locations.flatMap((location) => {
    if (location.lane.startsWith(`${lane}/`)) return { ...location, lane: location.lane.slice(lane.length + 1) };
    const isWanted =
      dirs.includes('$') && location.lane !== lane && (!item || !location.item || location.item === item);
    return isWanted ? { ...location, lane: INHERITED + location.lane } : [];
  });
}
