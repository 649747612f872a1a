import { catalog } from '../../actions/catalog.ts';
import { inferredProject } from '../../store/projects.ts';
import type { Store } from '../../store/store.ts';
import { Failure, Refusal } from '../../values/failure.ts';
import { fullName } from '../../workflow/full-name.ts';
import { loadWorkflowFile, type Warn, type WorkflowSource } from '../../workflow/load.ts';
import { formatProblem, type Problem } from '../../workflow/problem.ts';
import type { Workflow, WorkflowFile } from '../../workflow/workflow.ts';
import { hashOf } from '../host/ids.ts';
import type { Repository } from './repository.ts';

/** The texts that a run was started from, as stored. Being YAML, they stay readable whatever the loader becomes. */
interface Bundle {
  readonly entry: string;
  /** `--name`, which renames the entry point. */
  readonly name?: string;
  readonly baseConfigPath?: string;
  readonly workflowsDir?: string;
  /** By path: workflow files, base configs and schemas. */
  readonly files: Readonly<Record<string, string>>;
  /** By the caller's path, then by the name that it calls: the child's path. */
  readonly children: Readonly<Record<string, Readonly<Record<string, string>>>>;
  /** By path: each workflow file's project. 0.1.0 stored none. */
  readonly projects?: Readonly<Record<string, string>>;
  /** By path: the repository of each workflow file that has one. */
  readonly repositories?: Readonly<Record<string, Repository>>;
}

/** One workflow of a definition. */
export interface LoadedWorkflow {
  readonly definition: Definition;
  readonly file: string;
  /** Set for a later document of the file. */
  readonly document?: string;
  readonly workflow: Workflow;
  /** The full name, which its runs get. */
  readonly name: string;
  readonly repository?: Repository;
}

export class LoadFailure extends Refusal {
  constructor(readonly problems: readonly Problem[]) {
    super('invalid', problems.map(formatProblem).join('\n'));
  }
}

export function loadOrThrow(source: WorkflowSource, warn?: Warn): WorkflowFile {
  const result = loadWorkflowFile(source, catalog, warn);
  if ('problems' in result) throw new LoadFailure(result.problems);
  return result.file;
}

/** A workflow with its children and base config, fixed for the life of a run. */
export class Definition {
  readonly text: string;
  readonly hash: string;

  constructor(
    readonly bundle: Bundle,
    private readonly loaded = new Map<string, WorkflowFile>(),
  ) {
    this.text = JSON.stringify(bundle);
    this.hash = hashOf(this.text);
  }

  locate(file = this.bundle.entry, document?: string): LoadedWorkflow {
    const { entry, children } = this.load(file);
    const workflow = document === undefined ? entry : children.get(document);
    if (!workflow) throw new Failure(`${file} has no document named "${document}"`);
    const repository = this.bundle.repositories?.[file];
    return { definition: this, file, document, workflow, name: fullName(workflow.name, repository?.tag), repository };
  }

  /** The child that a step of `callerFile` means by this name, if it was pinned. */
  child(callerFile: string, name: string): LoadedWorkflow | undefined {
    if (this.load(callerFile).children.has(name)) return this.locate(callerFile, name);
    const called = this.bundle.children[callerFile] ?? {};
    return Object.hasOwn(called, name) ? this.locate(called[name]) : undefined;
  }

  projectOf(file: string): string {
    return this.bundle.projects?.[file] ?? inferredProject(file, this.bundle.baseConfigPath);
  }

  workflows(): Workflow[] {
    const paths = new Set([this.bundle.entry, ...Object.values(this.bundle.children).flatMap(Object.values)]);
    return [...paths].map((path) => this.load(path)).flatMap(({ entry, children }) => [entry, ...children.values()]);
  }

  /** The same texts under another name, for a new run. The name and the entry point must pass today's rules. */
  renamed(name: string): Definition {
    const bundle = { ...this.bundle, name };
    return new Definition(bundle, new Map([[bundle.entry, loadOrThrow(sourceIn(bundle, bundle.entry))]]));
  }

  private load(path: string): WorkflowFile {
    const file = this.loaded.get(path) ?? loadOrThrow({ ...sourceIn(this.bundle, path), isStored: true });
    this.loaded.set(path, file);
    return file;
  }
}

function sourceIn(bundle: Bundle, path: string): WorkflowSource {
  const { entry, name, files, baseConfigPath, workflowsDir, repositories } = bundle;
  const readFile = (file: string): string | undefined => files[file];
  return {
    path,
    text: files[path] ?? '',
    name: path === entry ? name : undefined,
    baseConfigPath,
    workflowsDir,
    checkout: repositories?.[path]?.checkout,
    readFile,
  };
}

const REMEMBERED_DEFINITIONS = 64;
const recent = new Map<string, Definition>();

export async function storedDefinition(store: Store, hash: string): Promise<Definition> {
  let definition = recent.get(hash);
  if (!definition) {
    const text = await store.definition(hash);
    if (text === undefined) throw new Failure(`the run's definition (${hash}) is missing from the store`);
    definition = new Definition(JSON.parse(text));
  }
  return remember(definition);
}

/** Caches a definition, since a process reads its runs repeatedly and loading is the expensive part. */
export function remember(definition: Definition): Definition {
  recent.delete(definition.hash);
  recent.set(definition.hash, definition);
  for (const oldest of recent.keys()) if (recent.size > REMEMBERED_DEFINITIONS) recent.delete(oldest);
  return definition;
}
