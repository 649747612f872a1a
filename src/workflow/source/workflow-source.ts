export interface WorkflowSource {
  /** Absolute. */
  readonly path: string;
  readonly text: string;
  /** `--name`. */
  readonly name?: string;
  /** `--default-working-dir`. */
  readonly defaultWorkingDir?: string;
  /** Set for the definition of an existing run, which validation rules added since must not reject; see `LoadReport`. */
  readonly isStored?: boolean;
  readonly baseConfigPath?: string;
  readonly workflowsDir?: string;
  /** For a repository's workflow: what `.` means in it, and its default working directory. */
  readonly checkout?: string;
  /** Takes an absolute path. Base configs and schema files are read only through it, so that a run can pin them. */
  readFile(path: string): string | undefined;
}

export function directoryOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/')) || '/';
}

export function stemOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1).replace(/(?<=.)\.[^.]*$/, '');
}

export function resolvePath(directory: string, path: string): string {
  const segments: string[] = [];
  for (const segment of (path.startsWith('/') ? path : `${directory}/${path}`).split('/')) {
    if (segment === '..') segments.pop();
    else if (segment !== '' && segment !== '.') segments.push(segment);
  }
  return `/${segments.join('/')}`;
}

/** For a file that is named as a test and written as a workflow. */
export function renameHint(path: string): string {
  const renamed = path.replace(/^.*\//, '').replace(/\.test(\.ya?ml)$/, '-test$1');
  return `it is named as a test, but has steps and no cases; if it is a workflow, rename it to ${renamed}`;
}
