import { statSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { absolutePath } from '../../settings/home.ts';
import type { Host } from '../engine.ts';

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
