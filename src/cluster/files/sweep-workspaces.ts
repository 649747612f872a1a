import { join } from 'node:path';
import { isFinished } from '../../run/status.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { readRun } from '../../runtime/journal/find-run.ts';
import { madeWorkspaces } from '../../workspace/private/layout.ts';

/** Removes the directories that this home has made for runs which have since ended on another machine. */
export async function sweepWorkspaces(engine: Engine): Promise<void> {
  const { files, store, host } = engine;
  const list = madeWorkspaces(host.settings.paths.data);
  for (const key of files.exists(list) ? files.list(list) : []) {
    const row = await store.run(key);
    if (row && !isFinished(row.status)) continue;
    const { workspace, origin } = row ? await readRun(engine, row) : {};
    if (!workspace || !origin) {
      files.remove(join(list, key));
      continue;
    }
    const { WorkspaceDirectory } = await engine.privateCheckouts();
    const signal = new AbortController().signal;
    const directory = new WorkspaceDirectory({ ...origin.places, origin: workspace, signal });
    await directory.exclusively(async () => {
      // It may have been retried or opened meanwhile.
      if ((await store.run(key))?.seq !== row?.seq || !files.exists(join(list, key))) return;
      await directory.remove();
      files.remove(join(list, key));
    });
  }
}
