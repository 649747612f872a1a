import { randomUUID } from 'node:crypto';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Snapshot, WorkspaceOrigin } from '../../run/workspace.ts';
import { Failure, messageOf } from '../../values/failure.ts';
import { asUtf8 } from '../git/commands.ts';
import { type Difference, treeOf } from '../git/objects.ts';
import { type AgentRepository, initRepository, resetAgentSettings, writeAgentRepository } from './agent-repository.ts';
import { copyUntracked } from './copy-untracked.ts';
import { discardCache } from './discard.ts';
import { editsTo, excluding, readExclusions, stillExcluded, writeExclusions } from './exclusions.ts';
import { layoutOf, type WorkspaceLayout } from './layout.ts';
import { objectsOf, type Repository } from './repository.ts';
import { snapshotsDir } from './snapshots.ts';
import { WorkingTree } from './working-tree.ts';

/** What is known of a directory. One that has no note is half made, or half restored, and is made again. */
export interface Note {
  readonly id: string;
  /** The snapshot that it was last brought to. */
  readonly version: number;
  readonly base: string;
  /** `setup` has yet to run over the work that was put in. */
  readonly lacksSetup?: boolean;
  /** Why `setup` failed over that work. */
  readonly setupFailure?: string;
}

export interface DirectoryHome {
  readonly dataDir: string;
  readonly evidenceDir: string;
  readonly origin: WorkspaceOrigin;
  readonly signal: AbortSignal;
}

export interface Preparation {
  readonly repo: Repository;
  /** Runs `workspace.setup` on the untouched base, and throws if that fails. `name` is new each time. */
  readonly setUpBase?: (name: string) => Promise<void>;
  /** Runs it over the work, and returns why it failed. Without this, that is left to whoever uses the directory next. */
  readonly setUpWork?: (name: string) => Promise<string | undefined>;
  warn(message: string): void;
}

/** Writes a workspace's directory for `WorkspaceDirectory`: the files of a snapshot, their set-up, and the `.git`. */
export class DirectoryBuilder {
  private readonly layout: WorkspaceLayout;
  private readonly snapshots: string;

  constructor(
    private readonly home: DirectoryHome,
    private readonly files: WorkingTree,
  ) {
    this.layout = layoutOf(home.dataDir);
    this.snapshots = snapshotsDir(home.evidenceDir);
  }

  stage(repo: Repository, base: string, tree: string): Promise<void> {
    return this.files.withIndexOf(tree, (index) => writeAgentRepository(this.agentRepository(repo, base), index));
  }

  async resetSettings(repo: Repository, base: string): Promise<void> {
    if (!(await resetAgentSettings(this.agentRepository(repo, base)))) await this.stage(repo, base, base);
  }

  /** Restores the directory that is there. If there is none, or that fails, it makes a new one. */
  async putFiles(snapshot: Snapshot, found: Note | undefined, preparation: Preparation): Promise<Note> {
    const { base, tree, version } = snapshot;
    const id = found?.id ?? (await this.make(base, preparation));
    if (!found && tree === (await treeOf(this.files.repo, base))) return { id, version, base };
    try {
      await this.restore(found?.base ?? base, tree);
      await this.stage(preparation.repo, base, base);
    } catch (error) {
      if (!found || this.home.signal.aborted) throw error;
      preparation.warn(`${messageOf(error)}; making the workspace again`);
      return this.putFiles(snapshot, undefined, preparation);
    }
    return { id, version, base, lacksSetup: preparation.setUpBase !== undefined };
  }

  /** It is built under another name, which a git that outlives a killed engine may go on writing to. */
  private async make(base: string, { repo, setUpBase, warn }: Preparation): Promise<string> {
    const { dataDir, origin, signal } = this.home;
    await discardCache(dataDir);
    const id = randomUUID();
    const draft = layoutOf(dataDir, `workspace.${id}`);
    for (const dir of [draft.checkout, this.snapshots]) await mkdir(dir, { recursive: true });
    const clone = { ...this.agentRepository(repo, base), checkout: draft.checkout };
    await initRepository(repo, draft.gitDir, clone.borrowed);
    // An agent's `.gitattributes` must not make Reprise run one of the user's filters.
    await writeFile(join(draft.gitDir, 'info', 'attributes'), '* -filter\n');
    const files = new WorkingTree(draft.gitDir, draft.checkout, signal);
    await files.write(base);
    await writeAgentRepository(clone, files.index);
    await rename(draft.cache, this.layout.cache);
    if (!setUpBase && origin.copy.length === 0) return id;
    await this.setUp(base, base, async () => {
      for (const pattern of await copyUntracked(repo, origin.copy, this.layout.checkout))
        warn(`workspace.copy: ${repo.cwd} has no untracked file that matches ${pattern}`);
      await setUpBase?.(id);
    });
    return id;
  }

  /** Whatever the action writes is no part of the change. */
  async setUp<T>(base: string, tree: string, action: () => Promise<T>): Promise<T> {
    const outcome = await action();
    const changes = await this.files.changes(tree, (await this.files.read(base)).tree);
    await writeExclusions(this.layout, excluding(changes, 'setup'));
    return outcome;
  }

  /** What `setup` wrote stays, unless the tree has another version of that file. */
  private async restore(base: string, tree: string): Promise<void> {
    const { tree: before } = await this.files.read(base);
    const changes = await this.files.changes(tree, before);
    const inTree = new Map(changes.map(({ path, before: entry }) => [path, entry]));
    const staying = stillExcluded(await readExclusions(this.layout), changes).filter(
      ({ path, reason, kept }) => reason === 'setup' && inTree.get(path)?.hash === kept?.hash,
    );
    const wanted = await this.files.edited(tree, editsTo('written', staying));
    const touched = new Set((await this.files.changes(before, wanted)).map(({ path }) => path));
    // Git only warns of a file that it cannot remove. And a file that the tree does not ignore shows only afterwards.
    const write = async (): Promise<Difference | undefined> => {
      await this.files.write(wanted);
      const left = await this.files.changes(wanted, (await this.files.read(wanted)).tree);
      return left.find(({ path, before: entry }) => !entry || touched.has(path));
    };
    const wrong = (await write()) && (await write());
    if (wrong) throw new Failure(`could not put back ${asUtf8(wrong.path)} in ${this.layout.checkout}`);
    await writeExclusions(this.layout, staying);
  }

  private agentRepository(repo: Repository, base: string): AgentRepository {
    const borrowed = [objectsOf(repo), this.snapshots];
    return { repo, checkout: this.layout.checkout, borrowed, branch: this.home.origin.branch, base };
  }
}
