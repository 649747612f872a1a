import { basename } from 'node:path';
import { catalog } from '../../actions/catalog.ts';
import { Failure } from '../../values/failure.ts';
import { calledNames, choosesChild } from '../../workflow/all-steps.ts';
import { shortName } from '../../workflow/full-name.ts';
import type { Warn, WorkflowSource } from '../../workflow/load.ts';
import type { WorkflowFile } from '../../workflow/workflow.ts';
import type { Host } from '../host/host.ts';
import { Definition, type LoadedWorkflow, loadOrThrow } from './definition.ts';
import { listedPath, namesIn } from './directory.ts';
import { childPath, projectOf } from './find-file.ts';
import { type Repository, repositoryOfFile } from './repository.ts';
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
  const repositories: Record<string, Repository> = {};
  for (const [caller, file] of loaded) {
    const repository = repositoryOfFile(caller, host);
    if (repository) repositories[caller] = repository;
    for (const called of namesToPin(file, repository, host)) {
      const found = calledPath(called, caller, host);
      if (!found || !(loaded.has(found) || succeeds(() => load(sourceOnDisk(found, host))))) continue;
      children[caller] = { ...children[caller], [called]: found };
    }
  }
  const workflowsDir = host.settings.paths.workflowDirs[0];
  const projects = Object.fromEntries([...loaded.keys()].map((file) => [file, projectOf(file, host)]));
  const bundle = { entry: path, name, baseConfigPath: baseConfig, workflowsDir, files, children, projects };
  return new Definition(Object.keys(repositories).length > 0 ? { ...bundle, repositories } : bundle, loaded).locate();
}

/** An agent may edit a repository's workflows, so a caller that chooses among them at run time pins them all. */
function namesToPin(file: WorkflowFile, repository: Repository | undefined, host: Host): Set<string> {
  const workflows = [file.entry, ...file.children.values()];
  const named = workflows.flatMap((workflow) => calledNames(workflow, catalog));
  const choices =
    repository && workflows.some((workflow) => choosesChild(workflow, catalog)) ? namesIn(host, repository) : [];
  const spellings = choices.flatMap(({ fileName, name, path }) => [
    shortName(fileName),
    shortName(name),
    basename(path),
  ]);
  return new Set([...named, ...spellings].filter((each) => !file.children.has(each)));
}

function calledPath(name: string, caller: string, host: Host): string | undefined {
  const repository = repositoryOfFile(caller, host);
  const listedThere = repository && listedPath(host, name, repository);
  return listedThere ?? childPath(name, caller, host) ?? listedPath(host, name);
}

/** A child that was not pinned, because its name came at run time or its file came later, is pinned by itself. */
export function findChild(caller: LoadedWorkflow, name: string, host: Host): LoadedWorkflow {
  const pinned = caller.definition.child(caller.file, name);
  if (pinned) return pinned;
  const path = calledPath(name, caller.file, host);
  if (!path) throw new Failure(`failed to find DAG "${name}" in this file, beside it or in the workflows directory`);
  if (caller.repository && repositoryOfFile(path, host)?.tag === caller.repository.tag) {
    throw new Failure(
      `a run calls its repository's workflows as they were when it started, and "${name}" was then missing or did not load`,
    );
  }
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
