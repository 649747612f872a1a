import { catalog } from '../../actions/catalog.ts';
import type { Store } from '../../store/store.ts';
import { Failure, Refusal } from '../../values/failure.ts';
import { loadWorkflowFile, type WorkflowSource } from '../../workflow/load.ts';
import { formatProblem, type Problem } from '../../workflow/problem.ts';
import type { Workflow, WorkflowFile } from '../../workflow/workflow.ts';
import { hashOf } from '../ids.ts';

/** The texts that a run was started from, as stored. Being YAML, they stay readable whatever the loader becomes. */
export interface Bundle {
  readonly entry: string;
  /** `--name`, which renames the entry point. */
  readonly name?: string;
  readonly baseConfigPath?: string;
  readonly workflowsDir?: string;
  /** By path: workflow files, base configs and schemas. */
  readonly files: Readonly<Record<string, string>>;
  /** By the caller's path, then by the name that it calls: the child's path. */
  readonly children: Readonly<Record<string, Readonly<Record<string, string>>>>;
}

/** One workflow of a definition. */
export interface Located {
  readonly definition: Definition;
  readonly file: string;
  /** Set for a later document of the file. */
  readonly document?: string;
  readonly workflow: Workflow;
}

export class LoadFailure extends Refusal {
  constructor(readonly problems: readonly Problem[]) {
    super('invalid', problems.map(formatProblem).join('\n'));
  }
}

export function loadOrThrow(source: WorkflowSource): WorkflowFile {
  const result = loadWorkflowFile(source, catalog);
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

  locate(file = this.bundle.entry, document?: string): Located {
    const { entry, children } = this.load(file);
    const workflow = document === undefined ? entry : children.get(document);
    if (!workflow) throw new Failure(`${file} has no document named "${document}"`);
    return { definition: this, file, document, workflow };
  }

  /** The child that a step of `callerFile` means by this name, if it was pinned. */
  child(callerFile: string, name: string): Located | undefined {
    if (this.load(callerFile).children.has(name)) return this.locate(callerFile, name);
    const called = this.bundle.children[callerFile] ?? {};
    return Object.hasOwn(called, name) ? this.locate(called[name]) : undefined;
  }

  workflows(): Workflow[] {
    const paths = new Set([this.bundle.entry, ...Object.values(this.bundle.children).flatMap(Object.values)]);
    return [...paths].map((path) => this.load(path)).flatMap(({ entry, children }) => [entry, ...children.values()]);
  }

  private load(path: string): WorkflowFile {
    const { entry, name, files, baseConfigPath, workflowsDir } = this.bundle;
    const readFile = (file: string): string | undefined => files[file];
    const source = {
      path,
      text: files[path] ?? '',
      name: path === entry ? name : undefined,
      baseConfigPath,
      workflowsDir,
      readFile,
    };
    const file = this.loaded.get(path) ?? loadOrThrow(source);
    this.loaded.set(path, file);
    return file;
  }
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

/** A run is read again and again by the process that made it, and loading is the dear part of that. */
export function remember(definition: Definition): Definition {
  recent.delete(definition.hash);
  recent.set(definition.hash, definition);
  for (const oldest of recent.keys()) if (recent.size > REMEMBERED_DEFINITIONS) recent.delete(oldest);
  return definition;
}
