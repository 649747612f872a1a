import { randomUUID } from 'node:crypto';
import { lstat, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { ChangedFile } from '../../run/evidence.ts';
import type { Revision, Snapshot } from '../../run/workspace.ts';
import type { Variables } from '../../values/scope.ts';
import { asUtf8, type GitRepo } from '../git/commands.ts';
import { changedFileOf, type Difference, differences, type Entries } from '../git/objects.ts';
import { withLock } from '../storage/lock.ts';
import { SecretSearch } from '../storage/secret-search.ts';
import { readNote, writeNote } from '../storage/shadow-repo.ts';
import { DirectoryBuilder, type DirectoryHome, type Note, type Preparation } from './directory-builder.ts';
import { discardCache } from './discard.ts';
import {
  type Exclusion,
  editsTo,
  excluding,
  pathsOf,
  readExclusions,
  sortWrites,
  stillExcluded,
  withNewSecrets,
  writeExclusions,
} from './exclusions.ts';
import { layoutOf, type WorkspaceLayout } from './layout.ts';
import type { Repository } from './repository.ts';
import { snapshotsDir, storeSnapshot } from './snapshots.ts';
import { WorkingTree } from './working-tree.ts';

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
  private readonly builder: DirectoryBuilder;

  constructor(private readonly home: DirectoryHome) {
    this.layout = layoutOf(home.dataDir);
    this.snapshots = snapshotsDir(home.evidenceDir);
    this.files = new WorkingTree(this.layout.gitDir, this.layout.checkout, home.signal);
    this.builder = new DirectoryBuilder(home, this.files);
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
    const note = held ?? (await this.builder.putFiles(snapshot, found, preparation));
    if (!note.lacksSetup || !setUpWork) return this.writeNote(note);
    const setupFailure = await this.builder.setUp(snapshot.base, files, () => setUpWork(randomUUID()));
    await this.writeNote({ ...note, lacksSetup: false, setupFailure });
  }

  /** Reads the files of a directory that holds the snapshot. Those with a new one of these secrets are left out. */
  async read({ base, tree: saved }: Revision, secrets: Variables = new Map()): Promise<Reading> {
    const { tree: whole, unreadable } = await this.files.read(base);
    const all = await this.files.changes(saved, whole);
    const excluded = stillExcluded(await readExclusions(this.layout), all);
    const paths = pathsOf(excluded);
    const rest = all.filter(({ path }) => !paths.has(path));
    const withheld = excluding(await withNewSecrets(this.repo, rest, new SecretSearch(secrets)), 'secret');
    excluded.push(...withheld);
    if (withheld.length > 0) await writeExclusions(this.layout, [...(await readExclusions(this.layout)), ...withheld]);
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
    const { made, edits } = sortWrites(
      await this.files.changes(saved, whole),
      await readExclusions(this.layout),
      staged,
    );
    await this.exclude(made);
    if (writer === 'baseline' && edits.length > 0)
      await this.files.write(await this.files.edited(whole, new Map(edits.map(({ path, before }) => [path, before]))));
    return made;
  }

  /** Each takes the place of any earlier exclusion of its file. */
  async exclude(added: readonly Exclusion[]): Promise<void> {
    const paths = pathsOf(added);
    await writeExclusions(this.layout, [
      ...(await readExclusions(this.layout)).filter(({ path }) => !paths.has(path)),
      ...added,
    ]);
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
    const changes = secrets.size > 0 ? await this.files.changes(from, tree) : [];
    const isShareable = (await withNewSecrets(this.repo, changes, new SecretSearch(secrets))).length === 0;
    await storeSnapshot(this.repo, this.snapshots, { from, tree, isShareable });
    return isShareable;
  }

  /** Gives the checkout a new `.git`, at the base, with this tree staged. */
  stage(repo: Repository, base: string, tree: string): Promise<void> {
    return this.builder.stage(repo, base, tree);
  }

  /** Makes it safe for a person to run git in the checkout. */
  resetSettings(repo: Repository, base: string): Promise<void> {
    return this.builder.resetSettings(repo, base);
  }

  remove(): Promise<void> {
    return discardCache(this.home.dataDir);
  }

  private async note(): Promise<Note | undefined> {
    const isThere = (await lstat(this.layout.checkout).catch(() => undefined))?.isDirectory();
    return (isThere && JSON.parse((await readNote(join(this.layout.cache, 'note.json'))) ?? 'null')) || undefined;
  }

  private writeNote(note: Note | undefined): Promise<void> {
    return writeNote(join(this.layout.cache, 'note.json'), JSON.stringify(note ?? null), 'replace');
  }
}
