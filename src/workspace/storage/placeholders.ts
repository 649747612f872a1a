import { writeFile } from 'node:fs/promises';
import type { Variables } from '../../values/scope.ts';
import { MASK } from '../../values/secret-forms.ts';
import { StreamMasker } from '../../values/stream-masker.ts';
import { type GitRepo, gitLines } from '../git/commands.ts';
import { describeObjects, objectSizes, readBlobs, readTree, streamBlob, writeFiles } from '../git/objects.ts';
import type { Scratch } from '../snapshot/scratch.ts';
import type { SecretSearch } from './secret-search.ts';

// A file that is too large or holds a secret is withheld: its content is not stored. Its tree keeps the true hash, so a
// change to it is still noticed. A git replace ref maps that hash to a placeholder, which is the file with its secrets
// masked, or a line that says why it is missing. A directory with a secret in an entry's name is replaced the same way.

const MAX_MASKED_BYTES = 8 * 2 ** 20;

export function largePlaceholder(blob: string): string {
  return `[reprise: version ${blob.slice(0, 8)} of this file was too large to keep]\n`;
}

export function secretPlaceholder(blob: string): string {
  return `[reprise: version ${blob.slice(0, 8)} of this file is withheld, because it holds a secret]\n`;
}

/** The placeholder's hash, by the hash that it replaces. */
export async function listPlaceholders(inShadow: GitRepo): Promise<Map<string, string>> {
  const rows = await gitLines(inShadow, ['for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/replace']);
  return new Map(rows.map((row) => row.split(' ')).map(([blob = '', placeholder = '']) => [blob, placeholder]));
}

/** The masked names in the placeholders of directories. */
export async function listMaskedNames(inShadow: GitRepo): Promise<string[]> {
  const names: string[] = [];
  for (const { hash, type } of await describeObjects(inShadow, (await listPlaceholders(inShadow)).values())) {
    if (type === 'tree') names.push(...(await readTree(inShadow, hash)).keys());
  }
  return names.filter((name) => name.includes(MASK));
}

/** The reason for which each blob is withheld. */
export async function withheldBlobs(inShadow: GitRepo): Promise<Map<string, 'large' | 'secret'>> {
  const reasons = new Map<string, 'large' | 'secret'>();
  const sizes = await objectSizes(inShadow, (await listPlaceholders(inShadow)).keys());
  for await (const [blob, content] of readBlobs(inShadow, sizes)) {
    reasons.set(blob, content.toString() === largePlaceholder(blob) ? 'large' : 'secret');
  }
  return reasons;
}

/** Those of the blobs that hold a secret, each with its content unless it is too large to be read whole. */
export async function* blobsWithSecrets(
  inShadow: GitRepo,
  sizes: ReadonlyMap<string, number>,
  search: SecretSearch,
): AsyncGenerator<[blob: string, content?: Buffer]> {
  if (search.margin === 0) return;
  const small = [...sizes].filter(([, size]) => size <= MAX_MASKED_BYTES);
  for await (const [blob, content] of readBlobs(inShadow, small)) {
    if (search.finds(content)) yield [blob, content];
  }
  for (const [blob, size] of sizes) {
    if (size > MAX_MASKED_BYTES && (await search.findsIn(streamBlob(inShadow, blob)))) yield [blob];
  }
}

export function masked(content: Buffer, secrets: Variables): Buffer {
  const masker = new StreamMasker(secrets);
  return Buffer.concat([masker.push(content), masker.flush()]);
}

/** Placeholders to be added to a shadow repository. Their contents wait in files, since there may be many. */
export class NewPlaceholders {
  private readonly files = new Map<string, string>();
  private readonly trees = new Map<string, string>();

  constructor(
    private readonly scratch: Scratch,
    private readonly inShadow: GitRepo,
  ) {}

  has(blob: string): boolean {
    return this.files.has(blob);
  }

  async add(blob: string, content: Uint8Array | string): Promise<void> {
    const path = this.scratch.newPath();
    await writeFile(path, content);
    this.files.set(blob, path);
  }

  addTree(tree: string, placeholder: string): void {
    this.trees.set(tree, placeholder);
  }

  /** Writes the objects, calls `persist` to make them durable, and only then creates the refs that name them. */
  async commit(persist: (objects: readonly string[]) => Promise<void>): Promise<void> {
    const hashes = await writeFiles(this.inShadow, [...this.files.values()]);
    await persist([...hashes, ...this.trees.values()]);
    const replacements = [...[...this.files.keys()].map((blob, at) => [blob, hashes[at]]), ...this.trees];
    const updates = replacements.map(([hash, placeholder]) => `update refs/replace/${hash} ${placeholder}`);
    const durably = ['core.fsync=reference', 'core.filesRefLockTimeout=5000'];
    await gitLines({ ...this.inShadow, settings: durably }, ['update-ref', '--stdin'], updates);
  }
}
