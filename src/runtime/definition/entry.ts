import { statSync } from 'node:fs';
import { catalog } from '../../actions/catalog.ts';
import { systemClock } from '../../process/clock.ts';
import { Failure } from '../../values/failure.ts';
import { fullName } from '../../workflow/full-name.ts';
import type { FindWorkflow } from '../../workflow/inspect/child-tasks.ts';
import { type Inspection, inspectWorkflowFile, loadWorkflowFile } from '../../workflow/load.ts';
import { formatProblem, type Problem } from '../../workflow/problem.ts';
import { stemOf } from '../../workflow/source/workflow-source.ts';
import type { WorkflowFile } from '../../workflow/workflow.ts';
import type { Host } from '../host/host.ts';
import { hashOf } from '../host/ids.ts';
import { childPath } from './find-file.ts';
import { type Repository, repositoryOfFile } from './repository.ts';
import { readWorkflowText, sourceOnDisk } from './source.ts';

/** A file of the workflows directory. It is the same object for as long as nothing that it was loaded from changes. */
export interface WorkflowEntry {
  /** Without its directory and extension. Like `name`, it is a full name. */
  readonly fileName: string;
  readonly path: string;
  /** The name that its runs get. */
  readonly name: string;
  readonly repository?: Repository;
  /** Absent when the file cannot be read as text. */
  readonly text?: string;
  readonly version: string;
  /** Absent when there are errors. */
  readonly file?: WorkflowFile;
  readonly errors: readonly string[];
}

/** File times are coarse, so a file written this recently may change again without its times changing. */
const SETTLE_MS = 50;

/** Caches the result of `digest` for each file, until any file that it was loaded from changes. */
export class EntryCache<Kept> {
  private readonly known = new Map<string, { readonly kept: Kept; readonly stamps: Map<string, string | undefined> }>();

  constructor(private readonly digest: (entry: WorkflowEntry) => Kept) {}

  /** Nothing if there is no such file. */
  read(path: string, host: Host): Kept | undefined {
    const known = this.known.get(path);
    if (known && [...known.stamps].every(([file, stamp]) => stamp && stamp === stampOf(file))) return known.kept;
    const stamps = new Map<string, string | undefined>();
    const entry = load(path, host, (file) => {
      stamps.set(file, stampOf(file));
      return readWorkflowText(file);
    });
    if (!entry) return undefined;
    const kept = this.digest(entry);
    this.known.set(path, { kept, stamps });
    return kept;
  }

  forgetAllBut(paths: ReadonlySet<string>): void {
    for (const path of this.known.keys()) if (!paths.has(path)) this.known.delete(path);
  }
}

export function versionOf(text: string): string {
  return hashOf(text).slice(0, 16);
}

/** What `validate` would say of a file at this path with this text. */
export function inspectText(path: string, text: string, host: Host): Inspection {
  return inspectWorkflowFile(sourceOnDisk(path, host, text), catalog, calledFrom(path, host));
}

/** Finds the files that this one calls. One that is broken is reported when it is validated itself. */
export function calledFrom(caller: string, host: Host): FindWorkflow {
  return (name) => {
    try {
      const path = childPath(name, caller, host);
      const loaded = path ? loadWorkflowFile(sourceOnDisk(path, host), catalog) : undefined;
      return loaded && 'file' in loaded ? loaded.file.entry : undefined;
    } catch (error) {
      if (error instanceof Failure) return undefined;
      throw error;
    }
  };
}

/** All that `validate` warns of by default. */
export function warningsOf({ warnings, notices }: Inspection): Problem[] {
  return [...warnings, ...notices.filter(({ always }) => always)];
}

function load(path: string, host: Host, readFile: (path: string) => string | undefined): WorkflowEntry | undefined {
  const repository = repositoryOfFile(path, host);
  const fileName = fullName(stemOf(path), repository?.tag);
  const unloaded = { fileName, path, name: fileName, repository };
  let text: string | undefined;
  try {
    text = readFile(path);
    if (text === undefined) return undefined;
    const result = loadWorkflowFile({ ...sourceOnDisk(path, host, text), readFile }, catalog);
    const read = { ...unloaded, text, version: versionOf(text) };
    if ('problems' in result) return { ...read, errors: result.problems.map(formatProblem) };
    return { ...read, name: fullName(result.file.entry.name, repository?.tag), file: result.file, errors: [] };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { ...unloaded, text, version: versionOf(text ?? ''), errors: [error.message] };
  }
}

function stampOf(path: string): string | undefined {
  try {
    const stat = statSync(path, { throwIfNoEntry: false });
    if (!stat) return 'absent';
    return Math.abs(systemClock.now() - stat.ctimeMs) < SETTLE_MS
      ? undefined
      : `${stat.ino} ${stat.size} ${stat.ctimeMs}`;
  } catch {
    return undefined;
  }
}
