import { catalog } from '../../actions/catalog.ts';
import { Failure } from '../../values/failure.ts';
import { calledNames } from '../../workflow/all-steps.ts';
import type { Warn, WorkflowSource } from '../../workflow/load.ts';
import type { WorkflowFile } from '../../workflow/workflow.ts';
import type { Host } from '../host/host.ts';
import { Definition, type LoadedWorkflow, loadOrThrow } from './definition.ts';
import { listedPath } from './directory.ts';
import { childPath, projectOf } from './find-file.ts';
import { sourceOnDisk } from './source.ts';

export interface PinOptions {
  readonly name?: string;
  /** Stands in for the file's content. */
  readonly text?: string;
  readonly baseConfig?: string;
  /** `--default-working-dir`. */
  readonly defaultWorkingDir?: string;
  /** Receives the warnings of the file and of its children. */
  readonly warn?: Warn;
}

/** Loads a workflow file and every child that it names, keeping each text that was read. */
export function pinDefinition(path: string, host: Host, options: PinOptions = {}): LoadedWorkflow {
  const files: Record<string, string> = {};
  const loaded = new Map<string, WorkflowFile>();
  const { baseConfig = host.settings.paths.baseConfig, name, defaultWorkingDir, warn } = options;
  const load = (source: WorkflowSource): void => {
    const readFile = (file: string): string | undefined => {
      const text = files[file] ?? source.readFile(file);
      if (text !== undefined) files[file] = text;
      return text;
    };
    loaded.set(source.path, loadOrThrow({ ...source, baseConfigPath: baseConfig, readFile }, warn));
    files[source.path] = source.text;
  };

  load({ ...sourceOnDisk(path, host, options.text), name, defaultWorkingDir });
  const children: Record<string, Record<string, string>> = {};
  for (const [caller, file] of loaded) {
    const names = [file.entry, ...file.children.values()]
      .flatMap((workflow) => calledNames(workflow, catalog))
      .filter((each) => !file.children.has(each));
    for (const called of new Set(names)) {
      const found = childPath(called, caller, host) ?? listedPath(host, called);
      if (!found || !(loaded.has(found) || succeeds(() => load(sourceOnDisk(found, host))))) continue;
      children[caller] = { ...children[caller], [called]: found };
    }
  }
  const workflowsDir = host.settings.paths.workflowDirs[0];
  const projects = Object.fromEntries([...loaded.keys()].map((file) => [file, projectOf(file, host)]));
  return new Definition(
    { entry: path, name, baseConfigPath: baseConfig, workflowsDir, files, children, projects },
    loaded,
  ).locate();
}

/** A child that was not pinned, because its name came at run time or its file came later, is pinned by itself. */
export function findChild(caller: LoadedWorkflow, name: string, host: Host): LoadedWorkflow {
  const pinned = caller.definition.child(caller.file, name);
  if (pinned) return pinned;
  const path = childPath(name, caller.file, host) ?? listedPath(host, name);
  if (!path) throw new Failure(`failed to find DAG "${name}" in this file, beside it or in the workflows directory`);
  return pinDefinition(path, host);
}

/** A broken child fails the step that calls it, if one ever does. */
function succeeds(action: () => void): boolean {
  try {
    action();
    return true;
  } catch (error) {
    if (error instanceof Failure) return false;
    throw error;
  }
}
