import { randomUUID } from 'node:crypto';
import { lstat, mkdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ChangedFile } from '../../run/evidence.ts';
import type { Revision, Snapshot, WorkspaceOrigin } from '../../run/workspace.ts';
import { Failure, messageOf } from '../../values/failure.ts';
import type { Variables } from '../../values/scope.ts';
import { asUtf8, type GitRepo } from '../git/commands.ts';
import { changedFileOf, type Difference, differences, type Entries, treeOf } from '../git/objects.ts';
import { withLock } from '../storage/lock.ts';
import { SecretSearch } from '../storage/secret-search.ts';
import { readNote, writeNote } from '../storage/shadow-repo.ts';
import { type AgentRepository, initRepository, resetAgentSettings, writeAgentRepository } from './agent-repository.ts';
import { copyUntracked } from './copy-untracked.ts';
import { discardCache } from './discard.ts';
import {
  type Exclusion,
  editsTo,
  excluding,
  pathsOf,
  sortWrites,
  stillExcluded,
  withNewSecrets,
} from './exclusions.ts';
import { layoutOf, type WorkspaceLayout } from './layout.ts';
import { objectsOf, type Repository } from './repository.ts';
import { snapshotsDir, storeSnapshot } from './snapshots.ts';
import { WorkingTree } from './working-tree.ts';

/** What is known of a directory. One that has no note is half made, or half restored, and is made again. */
interface Note {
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

/** What has run over the files in order to judge them. */
export type Writer = 'baseline' | 'check' | 'hook';

/** The directory as it is now. Paths are text. */
export interface Reading {
  readonly directory: string;
  readonly tree: string;
  /** The files that differ from the snapshot. */
  readonly changes: readonly Difference[];
  /** The files that are left out of `tree` because they hold a secret. */
  readonly secretFiles: readonly string[];
  /** The files that are left out of `tree` because a check or a hook made them. */
  readonly byProducts: readonly string[];
  /** A sentence for each part that git cannot take in. */
  readonly unreadable: readonly string[];
}

/** A workspace's directory on this machine. Every method but `holds` is for use inside `exclusively`. */
export class WorkspaceDirectory {
  readonly layout: WorkspaceLayout;
  readonly snapshots: string;
  private readonly files: WorkingTree;

  constructor(private readonly home: DirectoryHome) {
    this.layout = layoutOf(home.dataDir);
    this.snapshots = snapshotsDir(home.evidenceDir);
    this.files = new WorkingTree(this.layout.gitDir, this.layout.checkout, home.signal);
  }

  /** For reading and writing objects. Paths are bytes, read as `latin1`. */
  get repo(): GitRepo {
    return this.files.repo;
  }

  /** Keeps every other operation and process away from the directory meanwhile. */
  async exclusively<T>(work: () => Promise<T>): Promise<T> {
    await mkdir(this.home.dataDir, { recursive: true, mode: 0o700 });
    return withLock(join(this.home.dataDir, 'workspace-lock'), this.home.signal, work);
  }

  /** Whether it has this snapshot, perhaps with edits made since. */
  async holds({ directory, version }: Snapshot): Promise<boolean> {
    const note = await this.note();
    return note !== undefined && (note.id === directory || note.version === version);
  }

  /** Whether steps can work in it as it is. */
  async isReady(snapshot: Snapshot): Promise<boolean> {
    return (await this.holds(snapshot)) && !(await this.note())?.lacksSetup;
  }

  /** Why `setup` failed on this very snapshot, if it did. */
  async setupFailure({ version }: Snapshot): Promise<string | undefined> {
    const note = await this.note();
    return note?.version === version ? note.setupFailure : undefined;
  }

  /** Makes or restores the directory, unless it holds the snapshot already. */
  async bringTo(snapshot: Snapshot, preparation: Preparation): Promise<void> {
    const { setUpWork } = preparation;
    const found = await this.note();
    const held = (await this.holds(snapshot)) ? found : undefined;
    if (held && !(held.lacksSetup && setUpWork)) return;
    const files = held ? (await this.read(snapshot)).tree : snapshot.tree;
    if (found) await this.writeNote(undefined);
    const note = held ?? (await this.putFiles(snapshot, found, preparation));
    if (!note.lacksSetup || !setUpWork) return this.writeNote(note);
    const setupFailure = await this.setUp(snapshot.base, files, () => setUpWork(randomUUID()));
    await this.writeNote({ ...note, lacksSetup: false, setupFailure });
  }

  /** Reads the files of a directory that holds the snapshot. Those with a new one of these secrets are left out. */
  async read({ base, tree: saved }: Revision, secrets: Variables = new Map()): Promise<Reading> {
    const { tree: whole, unreadable } = await this.files.read(base);
    const all = await this.changes(saved, whole);
    const excluded = stillExcluded(await this.exclusions(), all);
    const paths = pathsOf(excluded);
    const rest = all.filter(({ path }) => !paths.has(path));
    const withheld = excluding(await withNewSecrets(this.repo, rest, new SecretSearch(secrets)), 'secret');
    excluded.push(...withheld);
    if (withheld.length > 0) await this.writeExclusions([...(await this.exclusions()), ...withheld]);
    const tree = await this.files.edited(whole, editsTo('kept', excluded));
    const leftOutAs = (why: Exclusion['reason']): string[] =>
      excluded
        .filter(({ reason }) => reason === why)
        .map(({ path }) => asUtf8(path))
        .sort();
    return {
      directory: (await this.note())?.id ?? '',
      tree,
      changes: await differences({ ...this.repo, encoding: 'utf8' }, saved, tree, '--no-renames'),
      secretFiles: leftOutAs('secret'),
      byProducts: leftOutAs('by-product'),
      unreadable,
    };
  }

  /** Keeps the files that the writer has made out of the change, and returns them. The baseline's edits are undone. */
  async leaveOutByProducts({ base, tree: saved }: Revision, writer: Writer): Promise<Exclusion[]> {
    const { tree: whole } = await this.files.read(base);
    if (whole === saved) return [];
    const staged = new Set(writer === 'hook' ? await this.files.stagedInCheckout() : []);
    const { made, edits } = sortWrites(await this.changes(saved, whole), await this.exclusions(), staged);
    await this.exclude(made);
    if (writer === 'baseline' && edits.length > 0)
      await this.files.write(await this.files.edited(whole, new Map(edits.map(({ path, before }) => [path, before]))));
    return made;
  }

  /** Each takes the place of any earlier exclusion of its file. */
  async exclude(added: readonly Exclusion[]): Promise<void> {
    const paths = pathsOf(added);
    await this.writeExclusions([...(await this.exclusions()).filter(({ path }) => !paths.has(path)), ...added]);
  }

  /** Puts these files in, and in the change even if git ignores them. */
  add(files: Entries): Promise<void> {
    return this.files.add(files);
  }

  async filesChanged(from: string, to: string): Promise<ChangedFile[]> {
    const found = await differences({ ...this.repo, encoding: 'utf8' }, from, to, '--find-renames');
    return found.map(changedFileOf);
  }

  /** Returns whether it may leave this machine, which it may not if it gains one of these secrets. */
  async store(from: string, tree: string, secrets: Variables): Promise<boolean> {
    const changes = secrets.size > 0 ? await this.changes(from, tree) : [];
    const isShareable = (await withNewSecrets(this.repo, changes, new SecretSearch(secrets))).length === 0;
    await storeSnapshot(this.repo, this.snapshots, { from, tree, isShareable });
    return isShareable;
  }

  /** Gives the checkout a new `.git`, at the base, with this tree staged. */
  stage(repo: Repository, base: string, tree: string): Promise<void> {
    return this.files.withIndexOf(tree, (index) => writeAgentRepository(this.agentRepository(repo, base), index));
  }

  /** Makes it safe for a person to run git in the checkout. */
  async resetSettings(repo: Repository, base: string): Promise<void> {
    if (!(await resetAgentSettings(this.agentRepository(repo, base)))) await this.stage(repo, base, base);
  }

  remove(): Promise<void> {
    return discardCache(this.home.dataDir);
  }

  /** Restores the directory that is there. If there is none, or that fails, it makes a new one. */
  private async putFiles(snapshot: Snapshot, found: Note | undefined, preparation: Preparation): Promise<Note> {
    const { base, tree, version } = snapshot;
    const id = found?.id ?? (await this.make(base, preparation));
    if (!found && tree === (await treeOf(this.repo, base))) return { id, version, base };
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
    await this.remove();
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
  private async setUp<T>(base: string, tree: string, action: () => Promise<T>): Promise<T> {
    const outcome = await action();
    const changes = await this.changes(tree, (await this.files.read(base)).tree);
    await this.writeExclusions(excluding(changes, 'setup'));
    return outcome;
  }

  /** What `setup` wrote stays, unless the tree has another version of that file. */
  private async restore(base: string, tree: string): Promise<void> {
    const { tree: before } = await this.files.read(base);
    const changes = await this.changes(tree, before);
    const inTree = new Map(changes.map(({ path, before: entry }) => [path, entry]));
    const staying = stillExcluded(await this.exclusions(), changes).filter(
      ({ path, reason, kept }) => reason === 'setup' && inTree.get(path)?.hash === kept?.hash,
    );
    const wanted = await this.files.edited(tree, editsTo('written', staying));
    const touched = new Set((await this.changes(before, wanted)).map(({ path }) => path));
    // Git only warns of a file that it cannot remove. And a file that the tree does not ignore shows only afterwards.
    const write = async (): Promise<Difference | undefined> => {
      await this.files.write(wanted);
      const left = await this.changes(wanted, (await this.files.read(wanted)).tree);
      return left.find(({ path, before: entry }) => !entry || touched.has(path));
    };
    const wrong = (await write()) && (await write());
    if (wrong) throw new Failure(`could not put back ${asUtf8(wrong.path)} in ${this.layout.checkout}`);
    await this.writeExclusions(staying);
  }

  private changes(from: string, to: string): Promise<Difference[]> {
    return differences(this.repo, from, to, '--no-renames');
  }

  private agentRepository(repo: Repository, base: string): AgentRepository {
    const borrowed = [objectsOf(repo), this.snapshots];
    return { repo, checkout: this.layout.checkout, borrowed, branch: this.home.origin.branch, base };
  }

  private async note(): Promise<Note | undefined> {
    const isThere = (await lstat(this.layout.checkout).catch(() => undefined))?.isDirectory();
    return (isThere && JSON.parse((await readNote(join(this.layout.cache, 'note.json'))) ?? 'null')) || undefined;
  }

  private writeNote(note: Note | undefined): Promise<void> {
    return writeNote(join(this.layout.cache, 'note.json'), JSON.stringify(note ?? null), 'replace');
  }

  private async exclusions(): Promise<Exclusion[]> {
    return JSON.parse((await readNote(join(this.layout.cache, 'exclusions.json'))) ?? '[]');
  }

  private writeExclusions(exclusions: readonly Exclusion[]): Promise<void> {
    return writeNote(join(this.layout.cache, 'exclusions.json'), JSON.stringify(exclusions), 'replace');
  }
}
