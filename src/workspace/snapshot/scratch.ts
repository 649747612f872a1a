import { appendFile, mkdir, mkdtemp, readdir, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { GitRepo } from '../git/commands.ts';
import type { Checkout } from '../git/find-checkout.ts';

export const IN_CHECKOUT = [
  // A checkout's own values for these could keep git from noticing an edit.
  ...['core.ignoreStat=false', 'core.trustCtime=true', 'core.checkStat=default', 'core.sparseCheckout=false'],
  // Larger files are streamed, and what is written here is too short-lived to be worth compressing.
  ...['core.bigFileThreshold=8m', 'core.looseCompression=0', 'pack.compression=0'],
];

/** A temporary index and object directory, so that git never writes to the user's repository, which it only reads. */
export class Scratch {
  private names = 0;

  constructor(
    readonly dir: string,
    readonly signal: AbortSignal,
  ) {}

  /** The directory is outside the home, because its files have not been searched for secrets yet. */
  static async use<T>(signal: AbortSignal, work: (scratch: Scratch) => Promise<T>): Promise<T> {
    const dir = await mkdtemp(join(tmpdir(), 'reprise-tree-'));
    try {
      await keepOutOfGit(dir);
      return await work(new Scratch(dir, signal));
    } finally {
      await rm(dir, { recursive: true, force: true });
    }
  }

  get objects(): string {
    return join(this.dir, 'objects');
  }

  newPath(): string {
    this.names += 1;
    return join(this.dir, `file-${this.names}`);
  }

  async addAlternate(objects: string): Promise<void> {
    await mkdir(join(this.objects, 'info'), { recursive: true });
    await appendFile(join(this.objects, 'info', 'alternates'), `${objects}\n`);
  }

  inCheckout({ root }: Checkout, index = this.newPath()): GitRepo {
    const env = { GIT_INDEX_FILE: index, GIT_OBJECT_DIRECTORY: this.objects, GIT_NO_REPLACE_OBJECTS: '1' };
    return { cwd: root, env, settings: IN_CHECKOUT, encoding: 'latin1', signal: this.signal };
  }

  /** A view that sees the objects in `objects` alone, and not those of its alternates. */
  async inOwnObjects(shadow: string, objects: string): Promise<GitRepo> {
    const own = this.newPath();
    await mkdir(own);
    for (const name of await readdir(objects)) if (name !== 'info') await symlink(join(objects, name), join(own, name));
    return {
      ...this.inShadow(shadow),
      env: { GIT_DIR: shadow, GIT_OBJECT_DIRECTORY: own, GIT_NO_REPLACE_OBJECTS: '1' },
    };
  }

  /** A view of the shadow repository, where a withheld file reads as its placeholder. */
  inShadow(shadow: string): GitRepo {
    const env = { GIT_DIR: shadow, GIT_OBJECT_DIRECTORY: this.objects };
    return { cwd: shadow, env, encoding: 'latin1', signal: this.signal };
  }
}

/** Creates the directory, ignored by git. It may lie inside a checkout, whose snapshots must not include it. */
export async function keepOutOfGit(dir: string): Promise<void> {
  await mkdir(dir, { recursive: true, mode: 0o700 });
  await writeFile(join(dir, '.gitignore'), '*\n', { mode: 0o600 });
}
