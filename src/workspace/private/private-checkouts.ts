// What the runtime asks of git for a run that has a workspace. A simulation supplies its own.

export { changedVersions, diffOf, writeCopy } from '../diff/change-copy.ts';
export { treeOf } from '../git/objects.ts';
export { withoutRepository } from '../git/run-git.ts';
export { checkSupported, findBase, obtainBase } from './base.ts';
export { WorkspaceDirectory } from './directory.ts';
export { copyHooks } from './hooks.ts';
export { readLessons, writeLessons } from './lesson-files.ts';
export { rebase, withMarkers } from './rebase.ts';
export { isAncestor, isUrl, openRepository } from './repository.ts';
export { recordRevision } from './round-tree.ts';
export { claimBranch, pin, removeRefs, updateBranch } from './run-refs.ts';
export { copyToRepository } from './snapshots.ts';
export { commitAsUser, findRemoteTarget, findTarget } from './target.ts';
