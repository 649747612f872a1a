import type { RunOrigin } from '../../../run/events.ts';
import { readRun } from '../../journal/find-run.ts';
import type { JournalHome } from '../../journal/journal.ts';

/**
 * The base of a workspace, if its workflow names none. A queued run may start hours later, when another branch is
 * checked out. And work that was pushed is only on the remote's branch, which is what `onto` names.
 */
export async function defaultBase(home: JournalHome, origin: RunOrigin, repo: string): Promise<string | undefined> {
  const row = origin.after && (await home.store.run(origin.after.key));
  const earlier = row && (await readRun(home, row)).workspace;
  return earlier?.repo === repo ? (earlier.landed?.onto ?? earlier.baseName) : origin.defaultBase;
}
