import { chmodSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { renameExclusively, writeAtomically } from '../../actions/write-atomically.ts';
import { makeDirs } from '../../process/make-dirs.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { LoadFailure } from '../../runtime/definition/definition.ts';
import { filesNamed, findWorkflow, hasFileNamed, withoutExtension } from '../../runtime/definition/directory.ts';
import { inspectText, versionOf, type WorkflowEntry } from '../../runtime/definition/entry.ts';
import { workflowDirectories } from '../../runtime/definition/lookup.ts';
import { repositoryOfFile } from '../../runtime/definition/repository.ts';
import { readWorkflowText } from '../../runtime/definition/source.ts';
import type { Host } from '../../runtime/host/host.ts';
import { newId } from '../../runtime/host/ids.ts';
import { AlreadyExists, Refusal } from '../../values/failure.ts';
import { fitsQualifier, fullName, HOME_TAG, parseName, shortName } from '../../workflow/full-name.ts';
import { checkWorkflowName } from '../../workflow/names.ts';
import { stemOf } from '../../workflow/source/workflow-source.ts';
import { dropBelongings, moveBelongings } from './belongings.ts';
import { inspectInDirectory, nameClash } from './name-clash.ts';

const STARTER = 'steps:\n  - id: hello\n    run: echo hello\n';

let lastEdit: Promise<unknown> = Promise.resolve();

/** Where a new workflow of this name would be kept: in the home, unless the name has a repository's tag. */
export function pathFor(host: Host, name: string): string {
  const { name: stem, qualifier = HOME_TAG } = parseName(withoutExtension(name));
  const [dir, other] = workflowDirectories(host).filter(({ repository }) => fitsQualifier(repository?.tag, qualifier));
  const problem = stem.startsWith('.') ? 'name must not start with a dot' : checkWorkflowName(stem);
  if (problem) throw new Refusal('invalid', problem);
  if (!dir || other?.repository)
    throw new Refusal(
      'invalid',
      `name must only contain an @ before one known repository, and "${qualifier}" is not one`,
    );
  return join(dir.path, `${stem}.yaml`);
}

/** Where a text of this name would be saved: over the workflow that has the name, or in a new file. */
export function savePathOf(host: Host, name: string): string {
  return filesNamed(host, name)[0] ?? pathFor(host, name);
}

/** With `mayRepeat`, a workflow that already has this name and this very text counts as created. */
export function createWorkflow(host: Host, name: string, text = STARTER, mayRepeat = false): Promise<void> {
  return serially(async () => {
    if (mayRepeat && readWorkflowText(pathFor(host, name)) === text) return;
    const path = freePath(host, name);
    checkLoads(path, text, host);
    makeDirs(dirname(path));
    await writeAtomically(path, text, { exclusive: true, mode: 0o600 });
  });
}

/**
 * Replaces a workflow's text, and returns its new version. It throws a `LoadFailure` for a text that does not load or
 * has another workflow's name, and a conflict when the file is no longer at `editedVersion`.
 */
export function saveWorkflow(host: Host, fileName: string, text: string, editedVersion?: string): Promise<string> {
  return serially(async () => replaceText(host, fileName, text, editedVersion));
}

function replaceText(host: Host, fileName: string, text: string, editedVersion?: string): string {
  const { path } = findWorkflow(host, fileName);
  checkLoads(path, text, host);
  const target = realpathSync(path);
  const draft = join(dirname(target), `.reprise-${newId()}.tmp`);
  // Synchronous, and checked after the slow write, so that no other save comes between the check and the rename.
  try {
    writeFileSync(draft, text, { flag: 'wx', mode: 0o600, flush: true });
    chmodSync(draft, statSync(target).mode & 0o777);
    if (editedVersion !== undefined && editedVersion !== versionOf(readWorkflowText(target) ?? '')) {
      throw new Refusal('conflict', `DAG ${fileName} has changed since it was read; read it again and redo the edit`);
    }
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
  return versionOf(text.replace(/^\uFEFF/, ''));
}

/** The file stays in its directory. Earlier runs keep the name that they ran under. */
export function renameWorkflow(engine: Engine, fileName: string, newName: string): Promise<void> {
  return serially(async () => {
    const entry = findWorkflow(engine.host, fileName);
    const path = renamedPath(engine.host, entry, newName);
    await moveBelongings(engine, entry.fileName, fullName(stemOf(path), entry.repository?.tag), () =>
      renameExclusively(entry.path, path),
    );
  });
}

/** Throws if the new name is not valid, or is that of another file or workflow. */
export function renamedPath(host: Host, entry: WorkflowEntry, newName: string): string {
  const stem = stemOf(freePath(host, fullName(shortName(withoutExtension(newName)), entry.repository?.tag)));
  const clash = !setsOwnName(host, entry) && nameClash(host, { path: entry.path, name: stem });
  if (clash) throw new AlreadyExists(clash);
  return join(dirname(entry.path), stem + extname(entry.path));
}

/** Whether its text has a `name`. Otherwise its runs are named after its file. */
export function setsOwnName(host: Host, { path, fileName, name, text = '' }: WorkflowEntry): boolean {
  if (name !== fileName) return true;
  const elsewhere = join(dirname(path), `${newId()}.yaml`);
  return inspectText(elsewhere, text, host).file?.entry.name === shortName(name);
}

/** Its runs stay. */
export function deleteWorkflow(engine: Engine, fileName: string): Promise<void> {
  return serially(async () => {
    const { path, fileName: stem } = findWorkflow(engine.host, fileName);
    rmSync(path);
    await dropBelongings(engine, stem);
  });
}

/** Runs edits one at a time, so that a name that was checked as free is still free when the file is written. */
function serially<T>(edit: () => Promise<T>): Promise<T> {
  const result = lastEdit.then(edit);
  lastEdit = result.catch(() => {});
  return result;
}

function freePath(host: Host, name: string): string {
  const path = pathFor(host, name);
  if (hasFileNamed(host, fullName(stemOf(path), repositoryOfFile(path, host)?.tag)))
    throw new AlreadyExists(`DAG ${name} already exists`);
  return path;
}

function checkLoads(path: string, text: string, host: Host): void {
  const { problems } = inspectInDirectory(path, text, host);
  if (problems.length > 0) throw new LoadFailure(problems);
}
