import { WORKSPACE } from '../../src/run/workspace.ts';
import { layoutOf } from '../../src/workspace/private/layout.ts';
import { pathsChanged } from './repository.ts';

/** One process's `Engine.privateCheckouts`, on the world's repository. What git would do takes time, and may be struck. */
export function privateCheckouts(process) {
  const { repository } = process.world;
  const slow =
    (call = (..._args) => {}) =>
    async (...args) => {
      await process.callGit();
      return call(...args);
    };
  const target = {
    name: 'main',
    identity: '/repo#main',
    tip: slow(() => repository.tip),
    fastForward: async (commit) => ({ program: 'git', args: [commit] }),
  };
  return {
    WorkspaceDirectory: directoryOf(process),
    isUrl: () => false,
    withoutRepository: Object.fromEntries,
    openRepository: async (cwd) => ({ cwd }),
    findBase: slow(() => ({ baseName: 'main', baseBranch: 'main', commit: repository.tip })),
    findTarget: async () => target,
    async checkSupported() {},
    async obtainBase() {},
    async pin() {},
    async copyToRepository() {},
    claimBranch: slow(),
    updateBranch: slow((_, { isSpent }) => (isSpent ? 'removed' : 'held')),
    treeOf: async (_, commit) => repository.commits.get(commit).tree,
    isAncestor: async (_, commit, of) => repository.isAncestor(commit, of),
    commitAsUser: slow((_, parent, tree) => repository.commit(parent, tree)),
    copyHooks: async () => new Map(repository.hasHook ? [['pre-commit', '/hook']] : []),
    readLessons: async () => ({ lessons: [], unreadable: [] }),
    changedVersions: async () => new Map(),
    withMarkers: async (_, tree, paths) => repository.marked(repository.filesOf(tree)).filter((p) => paths.includes(p)),
    rebase: slow((_, { base, tree }, onto) => ({
      ...repository.merge(...[base, tree, onto].map((id) => repository.filesOf(id))),
      base: onto,
      messages: '',
    })),
    recordRevision: slow((_, { base, tree, branch }) => {
      const start = repository.commits.get(base).tree;
      return { checkout: WORKSPACE, tree, head: base, base, before: start, start, branch };
    }),
  };
}

function directoryOf(process) {
  const { world, machine, clock } = process;
  const { repository } = world;
  const changes = (from, to) =>
    pathsChanged(repository.filesOf(from), repository.filesOf(to)).map((path) => ({ path, change: 'modified' }));

  return class {
    constructor({ dataDir }) {
      this.layout = layoutOf(dataDir);
      this.disk = repository.directory(machine, this.layout.checkout);
    }

    async exclusively(work) {
      while (this.disk.holder && !this.disk.holder.isDead) await clock.sleep(25);
      this.disk.holder = process;
      return work().finally(() => {
        this.disk.holder = undefined;
      });
    }

    async holds({ directory, version }) {
      const { note } = this.disk;
      return note !== undefined && (note.id === directory || note.version === version);
    }

    isReady(snapshot) {
      return this.holds(snapshot);
    }

    async bringTo(snapshot, { setUpBase }) {
      if (await this.holds(snapshot)) return;
      if (!repository.stored.has(snapshot.tree)) world.violate('the journal names a tree that was never stored');
      const id = `directory${++repository.serial}`;
      Object.assign(this.disk, { note: undefined, files: { half: 'made' } });
      machine.files.makeDir(this.layout.checkout);
      await process.callGit();
      await setUpBase?.(id);
      Object.assign(this.disk, { note: { id, version: snapshot.version }, files: repository.filesOf(snapshot.tree) });
    }

    async read(snapshot) {
      const [directory, tree] = [this.disk.note.id, repository.treeWith(this.disk.files)];
      await process.callGit();
      return {
        directory,
        tree,
        changes: changes(snapshot.tree, tree),
        secretFiles: [],
        byProducts: [],
        unreadable: [],
      };
    }

    async filesChanged(from, to) {
      return changes(from, to);
    }

    async store(_, tree) {
      await process.callGit();
      repository.stored.add(tree);
      return true;
    }

    async remove() {
      this.disk.note = undefined;
      await process.callGit();
      await machine.files.removeTree(this.layout.cache);
    }

    async setupFailure() {}

    async leaveOutByProducts() {
      return [];
    }

    async stage() {}
  };
}
