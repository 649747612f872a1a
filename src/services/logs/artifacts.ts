import { opendirSync } from 'node:fs';
import { opendir, stat } from 'node:fs/promises';
import { basename, extname, join } from 'node:path';
import { Refusal } from '../../values/failure.ts';
import { imageTypeOf } from '../../values/image-type.ts';
import { confinedPath, type RunFile, withBytes } from './run-file.ts';

export interface Artifact {
  readonly name: string;
  readonly path: string;
  readonly type: 'file' | 'directory';
  readonly size?: number;
  children?: Artifact[];
}

export interface Preview {
  readonly name: string;
  readonly path: string;
  readonly kind: 'markdown' | 'html' | 'text' | 'image' | 'binary';
  readonly mimeType: string;
  readonly size: number;
  readonly tooLarge: boolean;
  readonly truncated: boolean;
  readonly content?: string;
}

const MAX_LISTED = 10_000;
const MAX_TEXT_BYTES = 2 * 2 ** 20;
const MAX_IMAGE_BYTES = 5 * 2 ** 20;

export function artifactFile(root: string | undefined, path: string): RunFile {
  if (!root) throw new Refusal('not-found', 'artifact directory not found');
  if (path.startsWith('/') || path.includes('\0') || path.split('/').includes('..')) {
    throw new Refusal('invalid', "an artifact's path must be relative, and stay inside the artifact directory");
  }
  return { root, path: join(root, path), title: path ? `artifact ${path}` : 'artifact directory' };
}

/** Synchronous, so that a list of thousands of runs has one directory open at a time. */
export function hasArtifacts(root: string | undefined): boolean {
  if (root === undefined) return false;
  try {
    const dir = opendirSync(root, { bufferSize: 1 });
    const first = dir.readSync();
    dir.closeSync();
    return first !== null;
  } catch {
    return false;
  }
}

/** Directories first. A link is listed only if it leads to a file among the artifacts. */
export async function listArtifacts(
  root: string | undefined,
  { path, recursive }: { path: string; recursive: boolean },
): Promise<{ items: Artifact[]; truncated: boolean }> {
  const top: Artifact = { name: '', path, type: 'directory' };
  const dirs = [top];
  let seen = 0;
  for (const dir of dirs) {
    const physical = await confinedPath(artifactFile(root, dir.path));
    if (!(await stat(physical)).isDirectory()) throw new Refusal('invalid', `artifact ${path} is not a directory`);
    const children: Artifact[] = [];
    for await (const entry of await opendir(physical)) {
      if (++seen > MAX_LISTED) break;
      const named = { name: entry.name, path: join(dir.path, entry.name) };
      const size = entry.isDirectory() ? undefined : await sizeOf(artifactFile(root, named.path));
      if (entry.isDirectory()) children.push({ ...named, type: 'directory' });
      else if (size !== undefined) children.push({ ...named, type: 'file', size });
    }
    dir.children = children.sort((a, b) => a.type.localeCompare(b.type) || a.name.localeCompare(b.name, 'en'));
    if (seen > MAX_LISTED) break;
    if (recursive) dirs.push(...children.filter(({ type }) => type === 'directory'));
  }
  return { items: top.children ?? [], truncated: seen > MAX_LISTED };
}

async function sizeOf(file: RunFile): Promise<number | undefined> {
  const found = await confinedPath(file)
    .then((path) => stat(path))
    .catch(() => undefined);
  return found?.isFile() ? found.size : undefined;
}

export function previewArtifact(root: string | undefined, path: string): Promise<Preview> {
  return withBytes(artifactFile(root, path), async ({ size, read }): Promise<Preview> => {
    const file = { name: basename(path), path, size, tooLarge: false, truncated: false };
    const imageType = imageTypeOf(path);
    if (imageType) return { ...file, kind: 'image', mimeType: imageType, tooLarge: size > MAX_IMAGE_BYTES };
    const start = await read(0, MAX_TEXT_BYTES);
    if (start.includes(0)) return { ...file, kind: 'binary', mimeType: 'application/octet-stream' };
    const isCut = size > MAX_TEXT_BYTES;
    const content = new TextDecoder().decode(start, { stream: isCut });
    return { ...file, ...textKind(extname(path).toLowerCase()), tooLarge: isCut, truncated: isCut, content };
  });
}

function textKind(extension: string): Pick<Preview, 'kind' | 'mimeType'> {
  if (extension === '.md' || extension === '.markdown') return { kind: 'markdown', mimeType: 'text/markdown' };
  if (extension === '.html' || extension === '.htm') return { kind: 'html', mimeType: 'text/html' };
  return { kind: 'text', mimeType: extension === '.json' ? 'application/json' : 'text/plain' };
}
