import { type PlacementFact, placementOf } from './placement.ts';
import type { RunState } from './state.ts';

// A push-back replaces a child and all that is below it. So a parent remembers where each of its descendants left
// files, under the path of lanes that leads there, and hands that down to the next child.

/** What the parent has yet to learn from a child of this lane. */
export function bindingsOfChild(parent: RunState, lane: string, child: RunState): PlacementFact[] {
  const places = [...(child.childFilesystems ?? [])].map(([below, filesystem]) => ({
    lane: `${lane}/${below}`,
    filesystem,
  }));
  const own = placementOf(child)?.filesystem;
  if (own) places.push({ lane, filesystem: own });
  return places
    .filter((place) => parent.childFilesystems?.get(place.lane) !== place.filesystem)
    .map((place) => ({ type: 'child.bound', ...place }));
}

/** What a new child of this lane begins with. */
export function bindingsForChild(parent: RunState, lane: string): PlacementFact[] {
  const facts: PlacementFact[] = [];
  const prefix = `${lane}/`;
  for (const [path, filesystem] of parent.childFilesystems ?? []) {
    if (path === lane) facts.push({ type: 'run.bound', filesystem });
    else if (path.startsWith(prefix)) facts.push({ type: 'child.bound', lane: path.slice(prefix.length), filesystem });
  }
  return facts;
}
