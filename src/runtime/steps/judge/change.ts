import { relative } from 'node:path';
import type { Change } from '../../../workspace/evidence/checkout-change.ts';
import { MODE } from '../../../workspace/git/objects.ts';
import type { Work } from '../../context/work.ts';
import { isInWorkspace } from '../workspace/owner.ts';
import { RunWorkspace } from '../workspace/run-workspace.ts';

export type { Change };

/** The change that a step in this directory works on. Undefined outside git. */
export async function currentChange(work: Work, cwd: string): Promise<Change | undefined> {
  const { engine } = work.run;
  const workspace = isInWorkspace(work.run, cwd) ? await RunWorkspace.of(work) : undefined;
  if (!workspace)
    return (await engine.workspace()).checkoutChange(work.state.origin.places.evidenceDir, cwd, work.signal);
  const { changedVersions, diffOf, writeCopy } = await engine.privateCheckouts();
  const { base, tree } = await workspace.current();
  const { directory } = workspace;
  const { repo } = directory;
  const versions = await directory.exclusively(() => changedVersions(repo, base, tree));
  const { written } = workspace.facts.lessons;
  return {
    tree,
    subdirectory: relative(directory.layout.checkout, cwd),
    // A lesson that is as its reviewer gave it is no agent's work.
    files: new Map([...versions].filter(([path, version]) => version !== `${MODE.file} ${written.get(path)}`)),
    copyTo: (dir): Promise<void> =>
      directory.exclusively(async () => writeCopy(repo, tree, await diffOf(repo, base, tree), dir)),
  };
}
