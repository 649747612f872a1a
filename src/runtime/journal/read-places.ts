import type { RunPlaces } from '../../run/events.ts';
import { placesHere } from '../../store/places.ts';
import type { Store } from '../../store/store.ts';

/** A run's directories in this home, without loading its definition. Nothing once the run has been deleted. */
export async function readPlaces(store: Store, key: string): Promise<RunPlaces | undefined> {
  const [created] = await store.events(key, 0, 1);
  const stored = created === undefined ? undefined : JSON.parse(created).origin?.places;
  return stored && placesHere(store.roots, key, stored);
}
