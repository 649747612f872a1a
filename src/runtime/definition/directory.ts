import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin } from '../../actions/paths.ts';
import { hasCode, messageOf, Refusal } from '../../values/failure.ts';
import { fullName, HOME_TAG, shortName, tagOf } from '../../workflow/full-name.ts';
import { renameHint, stemOf } from '../../workflow/source/workflow-source.ts';
import type { Host } from '../host/host.ts';
import { EntryCache, type WorkflowEntry } from './entry.ts';
import { hasWorkflowExtension, isTestFile } from './find-file.ts';
import {
  repositoryProblems,
  searchByName,
  type WorkflowDirectory,
  whyNotServed,
  workflowDirectories,
} from './lookup.ts';
import { type Repository, repositoryOfFile, workflowsOf } from './repository.ts';
import { readWorkflowText } from './source.ts';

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

/** The workflows of the home and of every known repository, as they are now. Only files that have changed since the last call are loaded again. */
export function listWorkflows(host: Host): WorkflowListing {
  return listThrough(wholeEntries, host);
}

/** As `listWorkflows`, with the caller's own cache. */
export function listThrough<Entry extends WorkflowName>(
  cache: EntryCache<Entry>,
  host: Host,
  dirs: readonly Pick<WorkflowDirectory, 'path'>[] = listedDirectories(host),
): WorkflowListing<Entry> {
  const errors = repositoryProblems(host);
  const paths = dirs.flatMap(({ path }) => discover(host, path, errors));
  cache.forgetAllBut(new Set(paths));
  const entries = paths.flatMap((path) => cache.read(path, host) ?? []);
  const byFileName = withoutClashes(entries, 'file name', ({ fileName }) => fileName, errors);
  const distinct = withoutClashes(byFileName, 'name', ({ name }) => name, errors);
  const kept = new Set(distinct);
  const namesakes = byFileName.filter((entry) => !kept.has(entry)).map(({ fileName }) => fileName);
  return { entries: distinct.sort((a, b) => (a.fileName < b.fileName ? -1 : 1)), errors, namesakes };
}

/** The home's second directory is only searched by name. */
function listedDirectories(host: Host): WorkflowDirectory[] {
  const [main] = host.settings.paths.workflowDirs;
  return workflowDirectories(host).filter(({ path, repository }) => repository || path === main);
}

/** The directories whose schedules run. */
export function scheduledDirectories(host: Host): WorkflowDirectory[] {
  return listedDirectories(host).filter(({ isAdded }) => isAdded);
}

/** A caller's text is only ever compared with what discovery found, so it cannot name a file elsewhere. */
export function findWorkflow(host: Host, fileName: string): WorkflowEntry {
  const [path, other] = filesNamed(host, fileName);
  if (other) throw new Refusal('conflict', clash('file name', fileName, [path ?? '', other]));
  const entry = path === undefined ? undefined : wholeEntries.read(path, host);
  if (!entry) throw new Refusal('not-found', `DAG ${fileName} not found`);
  return entry;
}

/** As `findWorkflow`, for a webhook. */
export function findServedWorkflow(host: Host, fileName: string): WorkflowEntry {
  const entry = findWorkflow(host, fileName);
  const reason = whyNotServed(host, entry.repository);
  if (reason) throw new Refusal('forbidden', `DAG ${entry.fileName} has no webhook while ${reason}`);
  return entry;
}

/** The workflows that lists show of one repository, or of the home. */
export function namesIn(host: Host, repository: Repository | undefined): readonly WorkflowName[] {
  const path = repository ? workflowsOf(repository) : host.settings.paths.workflowDirs[0];
  return listThrough(namesOnly, host, [{ path }]).entries;
}

/** The file that lists show under this name: one in a subdirectory, or one whose `name` is not its file's. */
export function listedPath(host: Host, name: string, repository?: Repository): string | undefined {
  const entries = namesIn(host, repository);
  const full = fullName(name, repository?.tag);
  return (entries.find((entry) => entry.fileName === full) ?? entries.find((entry) => entry.name === full))?.path;
}

/** The files that lists show. */
export function listedPaths(host: Host): Set<string> {
  return new Set(listThrough(namesOnly, host).entries.map(({ path }) => path));
}

/** Another file of the workflows directory whose workflow has this name. */
export function namesakeOf(host: Host, { path, name }: Pick<WorkflowName, 'path' | 'name'>): string | undefined {
  const dir = listedDirectories(host).find((each) => isWithin(each.path, path));
  if (!dir) return undefined;
  const full = fullName(shortName(name), dir.repository?.tag);
  return discover(host, dir.path, []).find((other) => other !== path && namesOnly.read(other, host)?.name === full);
}

/** The files with this name, in the first workflows directory that has any. */
export function filesNamed(host: Host, fileName: string): string[] {
  return searchByName(host, withoutExtension(fileName), (dir, stem) =>
    discover(host, dir.path, []).filter((path) => stemOf(path) === stem),
  );
}

/** The full name that a typed file name stands for. One that means no file, or several, is left for its user to refuse. */
export function fullFileName(host: Host, typed: string): string {
  try {
    const [path] = filesNamed(host, typed);
    return path ? fullName(stemOf(path), repositoryOfFile(path, host)?.tag) : typed;
  } catch (error) {
    if (error instanceof Refusal) return typed;
    throw error;
  }
}

/** Whether a file has exactly this full name. */
export function hasFileNamed(host: Host, fileName: string): boolean {
  return filesNamed(host, tagOf(fileName) ? fileName : fullName(fileName, HOME_TAG)).length > 0;
}

/** A caller may name a workflow with or without its extension. */
export function withoutExtension(fileName: string): string {
  return fileName.replace(/\.ya?ml$/, '');
}

function discover(host: Host, root: string, errors: string[]): string[] {
  const { settings } = host;
  if (!settings.discoversSymlinks && leavesItsRepository(root, host)) {
    errors.push(
      `${root} is left out: it links outside its repository; set dag_discovery.symlinks to true to follow it`,
    );
    return [];
  }
  const files: string[] = [];
  const dirs = [root];
  for (const dir of dirs) {
    for (const child of childrenOf(dir, errors)) {
      const path = join(dir, child.name);
      if (child.name.startsWith('.') || path === settings.paths.baseConfig) continue;
      if (child.isDirectory()) {
        if (settings.recursiveDiscovery && path !== join(root, 'workspaces')) dirs.push(path);
      } else if (isTestFile(child.name)) {
        if (child.isFile() && looksLikeWorkflow(path)) errors.push(`${path} is left out: ${renameHint(path)}`);
      } else if (hasWorkflowExtension(child.name)) {
        const problem = child.isFile() ? undefined : linkProblem(path, settings.discoversSymlinks ? '/' : root);
        if (problem) errors.push(`${path} is left out: ${problem}`);
        else files.push(path);
      }
    }
  }
  return files;
}

/** Through such a link, a clone could have a server or an agent read any YAML file of its user. */
function leavesItsRepository(dir: string, host: Host): boolean {
  const repository = repositoryOfFile(join(dir, '/'), host);
  return repository !== undefined && existsSync(dir) && !isWithin(repository.checkout, realpathSync(dir));
}

/** A workflow that was named like a test before there were any must not drop out of its schedule unnoticed. */
function looksLikeWorkflow(path: string): boolean {
  try {
    const text = readWorkflowText(path) ?? '';
    return /^steps:/m.test(text) && !/^cases:/m.test(text);
  } catch {
    return false;
  }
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
