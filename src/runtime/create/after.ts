import type { RunRef } from '../../run/events.ts';
import { Refusal } from '../../values/failure.ts';
import { findRun } from '../journal/find-run.ts';
import type { JournalHome } from '../journal/journal.ts';

/** The run that a new one is to come after, from its `name:id`. */
export async function runToFollow(home: JournalHome, written: string | undefined): Promise<RunRef | undefined> {
  if (written === undefined) return undefined;
  const [, name, id] = /^([^:]+):(.+)$/.exec(written.trim()) ?? [];
  if (!name || !id) throw new Refusal('invalid', `the run to come after is written name:id, not "${written}"`);
  return { key: (await findRun(home, { name, id })).key, name, id };
}
