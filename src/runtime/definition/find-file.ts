import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { absolutePath } from '../../settings/home.ts';
import { projectByPath } from '../../store/projects.ts';
import type { Host } from '../host/host.ts';

/** The file that a command-line argument means. It may not exist. */
export function workflowPath(target: string, host: Host): string {
  const written = target.trim();
  const local = absolutePath(written, host.variables, host.cwd);
  if (isAbsolute(written) || written.startsWith('~') || isFile(local)) return local;
  const { workflowDirs } = host.settings.paths;
  return firstFile(written, workflowDirs) ?? join(workflowDirs[0], withExtensions(written)[0] ?? written);
}

/** The file of a child workflow that its caller's own file does not hold. */
export function childPath(name: string, callerFile: string, host: Host): string | undefined {
  const written = name.startsWith('~') ? absolutePath(name, host.variables, host.cwd) : name;
  return firstFile(written, [...host.settings.paths.workflowDirs, dirname(callerFile)]);
}

export function hasWorkflowExtension(path: string): boolean {
  return /\.ya?ml$/.test(path);
}

function withExtensions(name: string): string[] {
  return hasWorkflowExtension(name) ? [name] : [`${name}.yaml`, `${name}.yml`];
}

function firstFile(name: string, dirs: readonly string[]): string | undefined {
  return dirs.flatMap((dir) => withExtensions(name).map((file) => resolve(dir, file))).find(isFile);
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
 * its path there, because deployments often point such a link at each new release.
 */
export function projectOf(file: string, host: Host): string {
  const { homeWorkflows, workflowDirs } = host.settings.paths;
  const real = realPath(file);
  const listed = [homeWorkflows, ...workflowDirs]
    .map((dir) => (file.startsWith(dir + sep) ? file : join(dir, basename(file))))
    .find((path) => realPath(path) === real);
  return listed ? projectByPath(listed, homeWorkflows) : projectByPath(real, realPath(homeWorkflows));
}

/** The file, and its directory, may have been deleted since its runs began. */
function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return join(realPath(dirname(path)), basename(path));
  }
}
