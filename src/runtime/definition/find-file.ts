import { existsSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { absolutePath } from '../../settings/home.ts';
import { projectByPath } from '../../store/projects.ts';
import { Refusal } from '../../values/failure.ts';
import type { Host } from '../host/host.ts';
import { realPath } from './disk.ts';
import { searchByName, workflowDirectories } from './lookup.ts';
import { repositoryOfFile, workflowsOf } from './repository.ts';

/** The file that a command-line argument means. It may not exist. */
export function workflowPath(target: string, host: Host): string {
  const written = target.trim();
  const local = absolutePath(written, host.variables, host.cwd);
  if (isPath(written) || isFile(local)) return local;
  const [found] = searchByName(host, written, (dir, name) => [firstFile(name, [dir.path]) ?? []].flat());
  return found ?? join(host.settings.paths.workflowDirs[0], withExtensions(written)[0] ?? written);
}

/** As `workflowPath`, for a file that must exist. A name that means none is refused, with each place that was searched. */
export function existingWorkflowPath(target: string, host: Host): string {
  const path = workflowPath(target, host);
  if (existsSync(path) || isPath(target.trim())) return path;
  const [home] = host.settings.paths.workflowDirs;
  const others = workflowDirectories(host).filter((dir) => dir.path !== home && existsSync(dir.path));
  const elsewhere = others.map((dir) => `, nor in ${dir.path}`).join('');
  throw new Refusal('not-found', `${path}: no such file${elsewhere}`);
}

function isPath(written: string): boolean {
  return isAbsolute(written) || /^(~|\.\.?\/)/.test(written);
}

/**
 * The file of a child workflow that its caller's own file does not hold. It depends on the caller alone, and never on
 * the current directory: a repository's workflow looks in its repository first, and no other looks in any.
 */
export function childPath(name: string, callerFile: string, host: Host): string | undefined {
  const written = name.startsWith('~') ? absolutePath(name, host.variables, host.cwd) : name;
  const { workflowDirs } = host.settings.paths;
  const repository = repositoryOfFile(callerFile, host);
  if (!repository) return firstFile(written, [...workflowDirs, dirname(callerFile)]);
  return firstFile(written, [workflowsOf(repository), dirname(callerFile), ...workflowDirs]);
}

export function hasWorkflowExtension(path: string): boolean {
  return /\.ya?ml$/.test(path);
}

/** A workflow's tests lie beside it, and are no workflow. */
export function isTestFile(path: string): boolean {
  return /\.test\.ya?ml$/.test(path);
}

function withExtensions(name: string): string[] {
  return hasWorkflowExtension(name) ? [name] : [`${name}.yaml`, `${name}.yml`];
}

function firstFile(name: string, dirs: readonly string[]): string | undefined {
  return dirs
    .flatMap((dir) => withExtensions(name).map((file) => resolve(dir, file)))
    .find((path) => !isTestFile(path) && isFile(path));
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * The project of a workflow file, the same by whichever link it is reached. A file of a workflows directory is known by
 * its path there, because deployments often point such a link at each new release. A repository's workflows
 * have its main checkout.
 */
export function projectOf(file: string, host: Host): string {
  const repository = repositoryOfFile(file, host);
  if (repository) return repository.root;
  const { homeWorkflows, workflowDirs } = host.settings.paths;
  const real = realPath(file);
  const listed = [homeWorkflows, ...workflowDirs]
    .map((dir) => (file.startsWith(dir + sep) ? file : join(dir, basename(file))))
    .find((path) => realPath(path) === real);
  return listed ? projectByPath(listed, homeWorkflows) : projectByPath(real, realPath(homeWorkflows));
}
