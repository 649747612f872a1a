import { readdir, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { MASK } from '../../values/secret-forms.ts';
import { asUtf8, type GitRepo, git, joinRecords } from '../git/commands.ts';
import type { Checkout } from '../git/find-checkout.ts';
import { type Entries, MODE, writeBlob, writeFiles } from '../git/objects.ts';

// Hooks and config are in no commit, but they decide what `git commit` and `git push` do after an approval.

/** A repository's own settings, by name. The last value of a name is the one that holds. */
export type Config = readonly (readonly [name: string, value: string])[];

/** Leaves out the user's global settings, because the process that checks an approval may run as another user. */
export async function readConfig(repo: GitRepo): Promise<Config> {
  const listing = await git(repo, ['config', '--list', '--show-scope', '-z']);
  return [...listing.matchAll(/(\w+)\0([^\n\0]*)\n?([^\0]*)\0/g)]
    .filter(([, scope]) => scope === 'local' || scope === 'worktree')
    .map(([, , name = '', value = '']) => [name, value]);
}

export function settingOf(config: Config, name: string): string | undefined {
  return config.findLast(([each]) => each === name)?.[1];
}

/** A repository's hooks and config as tree entries, by their paths below `.git`. */
export async function settingFiles(repo: GitRepo, checkout: Checkout): Promise<Entries> {
  const config = await readConfig(repo);
  const files = await hookFiles(checkout, config);
  for (const name of ['info/attributes', 'info/exclude']) {
    const path = join(checkout.commonDir, name);
    if ((await stat(path).catch(() => undefined))?.isFile()) files.push({ name, path, mode: MODE.file });
  }
  const paths = files.map(({ path }) => path);
  const hashes = await writeFiles(repo, paths);
  const entries: Entries = new Map(
    files.map(({ name, mode }, at) => [Buffer.from(name).toString('latin1'), { mode, hash: hashes[at] ?? '' }]),
  );
  const lines = config.filter(isWorthShowing).map(configLine);
  return entries.set('config', await writeBlob(repo, joinRecords(lines, '\n')));
}

interface SettingFile {
  readonly name: string;
  readonly path: string;
  readonly mode: string;
}

async function hookFiles({ root, commonDir }: Checkout, config: Config): Promise<SettingFile[]> {
  const chosen = settingOf(config, 'core.hookspath');
  const dir = chosen ? resolve(root, asUtf8(chosen).replace(/^~(?=\/)/, homedir())) : join(commonDir, 'hooks');
  const files: SettingFile[] = [];
  for (const name of await readdir(dir, { recursive: !chosen }).catch(() => [])) {
    const path = join(dir, name);
    const stats = name.endsWith('.sample') ? undefined : await stat(path).catch(() => undefined);
    if (!stats?.isFile()) continue;
    const isExecutable = (stats.mode & 0o100) !== 0;
    // A directory that the config names may hold anything else as well.
    if (isExecutable || !chosen)
      files.push({ name: `hooks/${name}`, path, mode: isExecutable ? MODE.executable : MODE.file });
  }
  return files;
}

/** Git and editors write `branch.*` settings for every worktree's branch. Only an unusual remote among them matters. */
function isWorthShowing([name, value]: Config[number]): boolean {
  return !name.startsWith('branch.') || (/\.(push)?remote$/.test(name) && !['origin', '.'].includes(value));
}

/** Masks credentials: a clone often has a token in its config that nobody declared as a secret. */
function configLine([name, value]: Config[number]): string {
  const isCredential = /\.[^.]*(extraheader|pass|password|token|secret|apikey)$/.test(name);
  return `${name} = ${isCredential ? MASK : value.replaceAll('\n', '\\n')}`
    .replace(/(https?:\/\/|\w:\/\/[^\s/:@]*:)[^\s/]+@/g, `$1${MASK}@`)
    .replace(/(password=)[\w.~+/-]+/gi, `$1${MASK}`);
}
