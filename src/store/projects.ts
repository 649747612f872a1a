import { dirname, join, relative, sep } from 'node:path';

/**
 * A workflow is known by its name and its project, which is the directory of its file. Inside the home's own `dags/`
 * the path is relative, so that it holds on another machine and after the home has moved.
 */
export interface WorkflowId {
  readonly name: string;
  readonly project: string;
}

export const HOME_PROJECT = '.';

export function projectByPath(file: string, homeWorkflows: string): string {
  return file.startsWith(homeWorkflows + sep) ? relative(homeWorkflows, dirname(file)) || HOME_PROJECT : dirname(file);
}

/** For a definition that was stored without its projects. By default the base config lies beside the home's `dags/`. */
export function inferredProject(file: string, baseConfigPath = ''): string {
  return projectByPath(file, join(dirname(baseConfigPath), 'dags'));
}
