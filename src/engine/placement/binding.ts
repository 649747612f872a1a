import { readdirSync } from 'node:fs';
import type { Fact } from '../../run/events.ts';
import { placementOf } from '../../run/placement.ts';
import type { OwnedRun } from '../drive/owned-run.ts';

/** Binds a run in the commit that says a step has ended, if there are files that a later step could miss. */
export function bindToFiles({ engine: { site }, journal: { state }, files }: OwnedRun): Fact[] {
  if (!site || state.filesystem || !(files?.keepsArtifacts || hasFiles(state.origin.places.workDir))) return [];
  return [{ type: 'run.bound', filesystem: site.filesystem }];
}

/** A parent that shares a machine with its child's files must come back to them, since it starts the next child. */
export function bindCaller({ caller, journal }: OwnedRun): void {
  const filesystem = placementOf(journal.state)?.filesystem;
  if (!filesystem || !caller?.work || caller.work.state.filesystem) return;
  void caller.work.driver.record([{ type: 'run.bound', filesystem }]);
}

function hasFiles(dir: string): boolean {
  try {
    return readdirSync(dir).length > 0;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ENOENT';
  }
}
