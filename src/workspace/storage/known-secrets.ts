import type { TreeStart } from '../../run/shared-trees.ts';
import type { Variables } from '../../values/scope.ts';
import { masked } from './placeholders.ts';
import { SecretSearch } from './secret-search.ts';
import { readNote, writeNote } from './shadow-repo.ts';

// A process can search only for the secret values that it has. If it lacks one, or the value has changed, it withholds
// the files in which earlier processes found a secret. Their paths are noted as hashes, since a name can hold one too.

interface Note {
  /** Digests of the secrets that have been searched for. */
  readonly secrets: readonly string[];
  /** Those that the unchanged files have been searched for too. */
  readonly searchedAll: readonly string[];
  /** Hashes of the paths of files that held one. */
  readonly files: readonly string[];
  /** By the hash of a file's or directory's name that holds one: that name, masked. */
  readonly maskedNames: Readonly<Record<string, string>>;
}

/** Slow and salted, since a secret may be a weak password. */
export function secretDigests(secrets: Variables, salt: string): string[] {
  const digest = (value: string): string => nodeCrypto().scryptSync(value, salt, 8, { N: 4096 }).toString('hex');
  return [...new Set(secrets.values())].map(digest);
}

/** For a checkout recorded by another run: the files to go on withholding, if this run lacks one of its secrets. */
export function stillWithheld(
  before: TreeStart | undefined,
  secrets: Variables,
): Pick<TreeStart, 'withheld' | 'secrets'> {
  if (!before?.secrets?.length) return {};
  const known = secretDigests(secrets, before.checkout);
  return before.secrets.every((each) => known.includes(each))
    ? {}
    : { withheld: before.withheld, secrets: before.secrets };
}

export function hashOfName(name: string): string {
  return nodeCrypto().createHash('sha256').update(name).digest('hex').slice(0, 32);
}

function nodeCrypto(): typeof import('node:crypto') {
  return require('node:crypto');
}

/** This process's secrets, and where any process has found one in a checkout or among the artifacts. */
export class KnownSecrets {
  readonly search: SecretSearch;
  private readonly digests: readonly string[];
  private readonly suspects: ReadonlySet<string>;
  private readonly maskedNames: Map<string, string>;

  private constructor(
    private readonly file: string,
    private readonly secrets: Variables,
    private readonly note: Note,
  ) {
    this.search = new SecretSearch(secrets);
    // Not the whole path, which changes when the home is moved.
    this.digests = secretDigests(secrets, file.split('/').slice(-4).join('/'));
    this.suspects = new Set(note.secrets.every((each) => this.digests.includes(each)) ? [] : note.files);
    this.maskedNames = new Map(Object.entries(note.maskedNames));
  }

  /** `copiesDir` is a shadow repository or the directory of file copies. The note lies beside it. */
  static async open(copiesDir: string, secrets: Variables): Promise<KnownSecrets> {
    const file = `${copiesDir}.secrets`;
    return new KnownSecrets(file, secrets, await read(file));
  }

  get isEmpty(): boolean {
    return this.secrets.size === 0 && this.maskedNames.size === 0;
  }

  get hasSearchedAll(): boolean {
    return this.digests.every((each) => this.note.searchedAll.includes(each));
  }

  /** Whether the file may hold a secret that this process cannot search for. */
  isSuspect(path: string): boolean {
    return this.suspects.size > 0 && this.suspects.has(hashOfName(path));
  }

  /** The path with its secrets masked. A name always gets the same mask, and no two names get the same one. */
  maskPath(path: string, encoding: 'utf8' | 'latin1' = 'latin1'): string {
    if (this.isEmpty) return path;
    return path.replace(/[^/]+/g, (name) => this.maskName(Buffer.from(name, encoding)).toString(encoding));
  }

  private maskName(name: Buffer): Buffer {
    const hash = hashOfName(name.toString('latin1'));
    if (!this.maskedNames.has(hash) && this.search.finds(name)) {
      const plain = masked(name, this.secrets).toString('latin1');
      const taken = new Set(this.maskedNames.values());
      let unique = plain;
      for (let count = 2; taken.has(unique); count += 1) unique = `${plain} (${count})`;
      this.maskedNames.set(hash, unique);
    }
    const found = this.maskedNames.get(hash);
    return found === undefined ? name : Buffer.from(found, 'latin1');
  }

  /** Adds the files in which a secret was found, and the names that were masked. */
  async save(paths: readonly string[], hasSearchedAll = false): Promise<void> {
    if (this.secrets.size === 0) return;
    const note = await read(this.file);
    const union = (one: readonly string[], other: readonly string[]): string[] => [...new Set([...one, ...other])];
    const next: Note = {
      secrets: union(note.secrets, this.digests),
      searchedAll: union(note.searchedAll, hasSearchedAll ? this.digests : []),
      files: union(note.files, paths.map(hashOfName)),
      maskedNames: { ...note.maskedNames, ...Object.fromEntries(this.maskedNames) },
    };
    await writeNote(this.file, JSON.stringify(next), 'replace');
  }
}

async function read(file: string): Promise<Note> {
  return { secrets: [], searchedAll: [], files: [], maskedNames: {}, ...JSON.parse((await readNote(file)) ?? '{}') };
}
