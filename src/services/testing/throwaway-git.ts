import { randomUUID } from 'node:crypto';
import type { ChangedFile } from '../../run/evidence.ts';
import { type Revision, type Snapshot, WORKSPACE } from '../../run/workspace.ts';
import type { Engine, PrivateCheckouts } from '../../runtime/context/engine.ts';
import { Failure } from '../../values/failure.ts';
import type { Change } from '../../workspace/evidence/checkout-change.ts';
import type { Reading } from '../../workspace/private/directory.ts';
import { layoutOf, type WorkspaceLayout } from '../../workspace/private/layout.ts';
import type { ThrowawayTrees } from './throwaway-trees.ts';

// What a case has in place of git: a repository with one empty commit, no hooks and no lessons. A commit is named as
// its tree is.

type Checkouts = Awaited<ReturnType<Engine['workspace']>>;

/** For agents that work outside a workspace. Whatever their directory, their files go to `dir`. */
export function throwawayCheckouts(trees: ThrowawayTrees, dir: string): Checkouts {
  return refusingTheRest<Checkouts>({
    noteAttemptStart: nothing,
    noteAttemptEnd: nothing,
    noteStartOfWork: nothing,
    noteTreeBefore: nothing,
    changesSinceBefore: nothing,
    forgetTreeBefore: nothing,
    recordEvidence: async (): Promise<object> => ({ files: [], trees: [] }),
    async checkoutChange(): Promise<Change> {
      const tree = trees.snapshot(dir);
      const copyTo = async (copy: string): Promise<void> => trees.copy(tree, trees.diff(trees.empty, tree), copy);
      return { tree, subdirectory: '', files: trees.versions(trees.empty, tree), copyTo };
    },
  });
}

export function throwawayWorkspaces(trees: ThrowawayTrees): PrivateCheckouts {
  return refusingTheRest<PrivateCheckouts>({
    WorkspaceDirectory: directoryOver(trees),
    isUrl: (): boolean => false,
    withoutRepository: Object.fromEntries,
    openRepository: async (cwd: string): Promise<object> => ({ cwd }),
    findBase: async (_refs: unknown, _location: string, baseName = 'main'): Promise<object> => ({
      baseName,
      commit: trees.empty,
    }),
    checkSupported: nothing,
    obtainBase: nothing,
    pin: nothing,
    claimBranch: nothing,
    updateBranch: nothing,
    removeRefs: nothing,
    treeOf: async (_repo: unknown, commit: string): Promise<string> => commit,
    copyHooks: async (): Promise<Map<string, string>> => new Map(),
    withMarkers: async (): Promise<string[]> => [],
    readLessons: async (): Promise<object> => ({ lessons: [], unreadable: [] }),
    changedVersions: async (_repo: unknown, from: string, to: string): Promise<object> => trees.versions(from, to),
    diffOf: async (_repo: unknown, from: string, to: string): Promise<string> => trees.diff(from, to),
    writeCopy: async (_repo: unknown, tree: string, diff: string, dir: string): Promise<void> =>
      trees.copy(tree, diff, dir),
    recordRevision: async (
      _request: unknown,
      { base, tree, branch }: Revision & { branch: string },
    ): Promise<object> => ({ checkout: WORKSPACE, tree, head: base, base, before: base, start: base, branch }),
  });
}

async function nothing(): Promise<void> {}

/** A function that the runtime comes to use later fails under test, and does not reach a repository. */
function refusingTheRest<Module extends object>(given: Partial<Record<keyof Module, unknown>>): Module {
  const get = (_: unknown, name: string | symbol): unknown => {
    // Whatever is awaited is asked for `then`.
    if (name in given || name === 'then') return given[name as keyof Module];
    throw new Failure(`a test has no git, which ${String(name)} needs`);
  };
  return new Proxy(given, { get }) as Module;
}

/** What the runtime uses of `WorkspaceDirectory`. It never runs `setup`, and keeps its files for `--keep`. */
function directoryOver(trees: ThrowawayTrees): unknown {
  const notes = new Map<string, { readonly id: string; readonly version: number }>();
  const turns = new Map<string, Promise<unknown>>();
  return class {
    readonly layout: WorkspaceLayout;
    readonly setupFailure = nothing;
    readonly exclude = nothing;

    constructor({ dataDir }: { dataDir: string }) {
      this.layout = layoutOf(dataDir);
    }

    exclusively<T>(work: () => Promise<T>): Promise<T> {
      const turn = (turns.get(this.layout.checkout) ?? nothing()).then(work, work);
      turns.set(this.layout.checkout, turn);
      return turn;
    }

    async holds({ directory, version }: Snapshot): Promise<boolean> {
      const note = notes.get(this.layout.checkout);
      return note !== undefined && (note.id === directory || note.version === version);
    }

    isReady(snapshot: Snapshot): Promise<boolean> {
      return this.holds(snapshot);
    }

    async bringTo(snapshot: Snapshot): Promise<void> {
      if (await this.holds(snapshot)) return;
      trees.restore(snapshot.tree, this.layout.checkout);
      notes.set(this.layout.checkout, { id: randomUUID(), version: snapshot.version });
    }

    async read(saved: Revision): Promise<Omit<Reading, 'changes'> & { changes: ChangedFile[] }> {
      const tree = trees.snapshot(this.layout.checkout);
      const directory = notes.get(this.layout.checkout)?.id ?? '';
      return {
        directory,
        tree,
        changes: trees.changes(saved.tree, tree),
        secretFiles: [],
        byProducts: [],
        unreadable: [],
      };
    }

    async filesChanged(from: string, to: string): Promise<ChangedFile[]> {
      return trees.changes(from, to);
    }

    async store(): Promise<boolean> {
      return true;
    }

    async leaveOutByProducts(): Promise<never[]> {
      return [];
    }

    async remove(): Promise<void> {
      notes.delete(this.layout.checkout);
    }
  };
}
