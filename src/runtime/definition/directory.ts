import { type Dirent, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin } from '../../actions/paths.ts';
import { hasCode, messageOf, Refusal } from '../../values/failure.ts';
import { stemOf } from '../../workflow/source/workflow-source.ts';
import type { Host } from '../host/host.ts';
import { EntryCache, type WorkflowEntry } from './entry.ts';
import { hasWorkflowExtension } from './find-file.ts';

export type WorkflowName = Pick<WorkflowEntry, 'fileName' | 'name' | 'path'>;

export interface WorkflowListing<Entry = WorkflowEntry> {
  /** By file name. Those that do not load are here too. */
  readonly entries: readonly Entry[];
  /** Why files were left out. */
  readonly errors: readonly string[];
  /** The file names of those that were left out because their workflows share a name. */
  readonly namesakes: readonly string[];
}

const wholeEntries = new EntryCache((entry) => entry);
const namesOnly = new EntryCache(({ fileName, name, path }) => ({ fileName, name, path }));

/** The workflows directory as it is now. Only files that have changed since the last call are loaded again. */
export function listWorkflows(host: Host): WorkflowListing {
  return listThrough(wholeEntries, host);
}

/** As `listWorkflows`, with the caller's own cache. */
export function listThrough<Entry extends WorkflowName>(cache: EntryCache<Entry>, host: Host): WorkflowListing<Entry> {
  const errors: string[] = [];
  const paths = discover(host, host.settings.paths.workflowDirs[0], errors);
  cache.forgetAllBut(new Set(paths));
  const entries = paths.flatMap((path) => cache.read(path, host) ?? []);
  const byFileName = withoutClashes(entries, 'file name', ({ fileName }) => fileName, errors);
  const distinct = withoutClashes(byFileName, 'name', ({ name }) => name, errors);
  const kept = new Set(distinct);
  const namesakes = byFileName.filter((entry) => !kept.has(entry)).map(({ fileName }) => fileName);
  return { entries: distinct.sort((a, b) => (a.fileName < b.fileName ? -1 : 1)), errors, namesakes };
}

/** A caller's text is only ever compared with what discovery found, so it cannot name a file elsewhere. */
export function findWorkflow(host: Host, fileName: string): WorkflowEntry {
  const [path, other] = filesNamed(host, fileName);
  if (other) throw new Refusal('conflict', clash('file name', fileName, [path ?? '', other]));
  const entry = path === undefined ? undefined : wholeEntries.read(path, host);
  if (!entry) throw new Refusal('not-found', `DAG ${fileName} not found`);
  return entry;
}

/** The file that lists show under this name: one in a subdirectory, or one whose `name` is not its file's. */
export function listedPath(host: Host, name: string): string | undefined {
  const { entries } = listThrough(namesOnly, host);
  return (entries.find((entry) => entry.fileName === name) ?? entries.find((entry) => entry.name === name))?.path;
}

/** The files that lists show, and whose schedules run. */
export function listedPaths(host: Host): Set<string> {
  return new Set(listThrough(namesOnly, host).entries.map(({ path }) => path));
}

/** Another file of the workflows directory whose workflow has this name. */
export function namesakeOf(host: Host, { path, name }: Pick<WorkflowName, 'path' | 'name'>): string | undefined {
  const [dir] = host.settings.paths.workflowDirs;
  if (!isWithin(dir, path)) return undefined;
  return discover(host, dir, []).find((other) => other !== path && namesOnly.read(other, host)?.name === name);
}

/** The files with this name, in the first workflows directory that has any. */
export function filesNamed(host: Host, fileName: string): string[] {
  const stem = withoutExtension(fileName);
  for (const dir of host.settings.paths.workflowDirs) {
    const found = discover(host, dir, []).filter((path) => stemOf(path) === stem);
    if (found.length > 0) return found;
  }
  return [];
}

/** A caller may name a workflow with or without its extension. */
export function withoutExtension(fileName: string): string {
  return fileName.replace(/\.ya?ml$/, '');
}

function discover({ settings }: Host, root: string, errors: string[]): string[] {
  const files: string[] = [];
  const dirs = [root];
  for (const dir of dirs) {
    for (const child of childrenOf(dir, errors)) {
      const path = join(dir, child.name);
      if (child.name.startsWith('.') || path === settings.paths.baseConfig) continue;
      if (child.isDirectory()) {
        if (settings.recursiveDiscovery && path !== join(root, 'workspaces')) dirs.push(path);
      } else if (hasWorkflowExtension(child.name)) {
        const problem = child.isFile() ? undefined : linkProblem(path, settings.discoversSymlinks ? '/' : root);
        if (problem) errors.push(`${path} is left out: ${problem}`);
        else files.push(path);
      }
    }
  }
  return files;
}

function childrenOf(dir: string, errors: string[]): Dirent[] {
  try {
    return readdirSync(dir, { withFileTypes: true });
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) errors.push(`cannot read ${dir}: ${messageOf(error)}`);
    return [];
  }
}

function linkProblem(path: string, within: string): string | undefined {
  try {
    if (!statSync(path).isFile()) return 'it is not a regular file';
    if (isWithin(realpathSync(within), realpathSync(path))) return undefined;
    return 'it links outside the workflows directory; set dag_discovery.symlinks to true to follow it';
  } catch (error) {
    return messageOf(error);
  }
}

/** Drops workflows that share a name, since picking one could run the wrong one. */
function withoutClashes<Entry extends WorkflowName>(
  entries: readonly Entry[],
  what: string,
  keyOf: (entry: Entry) => string,
  errors: string[],
): Entry[] {
  const paths = new Map<string, string[]>();
  for (const entry of entries) paths.set(keyOf(entry), [...(paths.get(keyOf(entry)) ?? []), entry.path]);
  for (const [key, sharers] of paths) if (sharers.length > 1) errors.push(clash(what, key, sharers));
  return entries.filter((entry) => paths.get(keyOf(entry))?.length === 1);
}

function clash(what: string, key: string, paths: readonly string[]): string {
  return `duplicate DAG ${what} "${key}" in ${paths.join(' and ')}; rename one`;
}
