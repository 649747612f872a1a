import type { Files } from '../../process/files.ts';
import type { Fact } from '../../run/events.ts';
import { placementOf } from '../../run/placement.ts';
import type { OwnedRun } from '../../runtime/context/owned-run.ts';

/** Binds the run to this filesystem if it has files here that a later step may need. */
export function bindToFiles({ engine, journal: { state }, files }: OwnedRun): Fact[] {
  const site = engine.cluster?.site;
  if (!site || state.filesystem || !(files?.keepsArtifacts || hasFiles(engine.files, state.origin.places.workDir)))
    return [];
  return [{ type: 'run.bound', filesystem: site.filesystem }];
}

/** Binds a parent to its local child's filesystem, since the parent starts the next child, which may need it. */
export function bindCaller({ caller, journal }: OwnedRun): void {
  const filesystem = placementOf(journal.state)?.filesystem;
  if (!filesystem || !caller?.work || caller.work.state.filesystem) return;
  void caller.work.driver.record([{ type: 'run.bound', filesystem }]);
}

function hasFiles(files: Files, dir: string): boolean {
  try {
    return files.list(dir).length > 0;
  } catch {
    return true;
  }
}
