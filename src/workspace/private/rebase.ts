import { join } from 'node:path';
import type { Revision } from '../../run/workspace.ts';
import { asUtf8, type GitRepo, git, gitFailure, tryGit } from '../git/commands.ts';
import { writeNote } from '../storage/shadow-repo.ts';
import type { WorkspaceDirectory } from './directory.ts';
import { SNAPSHOT_AUTHOR } from './run-refs.ts';

export interface Rebased extends Revision {
  /** The files that git could not merge. Where it can, it leaves markers in them. */
  readonly conflicts: readonly string[];
  /** Git's account of each conflict. */
  readonly messages: string;
}

/** Applies the change to another commit. That need not descend from its base, which the user may have rewritten. */
export async function rebase(
  { repo, layout }: Pick<WorkspaceDirectory, 'repo' | 'layout'>,
  { base, tree }: Revision,
  onto: string,
): Promise<Rebased> {
  const asReprise = { ...repo, env: { ...repo.env, ...SNAPSHOT_AUTHOR } };
  // Both sides are made children of the base, so that git merges from there. The refs' names label the markers.
  const sides = { base: `${onto}^{tree}`, change: tree };
  for (const [name, files] of Object.entries(sides)) {
    const commit = (await git(asReprise, ['commit-tree', files, '-p', base], name)).trim();
    // Not through git, whose lock file would outlast a crash of the machine.
    await writeNote(join(layout.gitDir, 'refs', 'heads', name), `${commit}\n`, 'replace');
  }
  const result = await tryGit(repo, ['merge-tree', '--write-tree', '--name-only', '-z', ...Object.keys(sides)]);
  const [merged = '', ...records] = result.stdout.split('\0');
  if (result.exitCode > 1 || !merged) throw gitFailure(result);
  const files = result.exitCode === 0 ? [] : records.slice(0, records.indexOf(''));
  const messages = records
    .filter((record) => /^CONFLICT .*\n$/s.test(record))
    .map(asUtf8)
    .join('');
  // Some conflicts, such as a directory that was split in two, concern no one file.
  const conflicts = result.exitCode === 1 && files.length === 0 ? ['.'] : files.map(asUtf8);
  return { base: onto, tree: merged, conflicts, messages };
}

/** Those of the files that still have conflict markers in this tree. */
export async function withMarkers(repo: GitRepo, tree: string, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const search = ['grep', '-l', '-z', '-E', '-e', '^(<{7} base|>{7} change)', tree];
  const { stdout } = await tryGit({ ...repo, encoding: 'utf8' }, [
    ...search,
    '--',
    ...paths.map((path) => `:(literal)${path}`),
  ]);
  return stdout
    .split('\0')
    .filter(Boolean)
    .map((name) => name.slice(tree.length + 1));
}
