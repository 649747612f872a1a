import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { gitList } from '../git/commands.ts';
import type { Repository } from './repository.ts';

/** Brings files that git does not track from the user's checkout. Returns the patterns that matched none. */
export async function copyUntracked(repo: Repository, patterns: readonly string[], to: string): Promise<string[]> {
  const unmatched: string[] = [];
  for (const pattern of patterns) {
    const paths = repo.isBare ? [] : await gitList(repo, ['ls-files', '-z', '--others', '--', `:(top,glob)${pattern}`]);
    if (paths.length === 0) unmatched.push(pattern);
    // A link is followed, or the agent could write through it to the user's file.
    for (const path of paths) await cp(join(repo.cwd, path), join(to, path), { recursive: true, dereference: true });
  }
  return unmatched;
}
