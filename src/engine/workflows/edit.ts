import { chmodSync, mkdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { renameExclusively, writeAtomically } from '../../actions/write-atomically.ts';
import { AlreadyExists, Refusal } from '../../values/failure.ts';
import { checkWorkflowName } from '../../workflow/names.ts';
import { LoadFailure } from '../definition/definition.ts';
import { readWorkflowText } from '../definition/source.ts';
import type { Engine, Host } from '../engine.ts';
import { newId } from '../ids.ts';
import { dropBelongings, moveBelongings } from './belongings.ts';
import { filesNamed, findWorkflow } from './directory.ts';
import { inspectText, versionOf } from './entry.ts';
import { scheduleRow } from './suspension.ts';

const STARTER = 'steps:\n  - id: hello\n    run: echo hello\n';

/** Where a new workflow of this name would be kept. */
export function pathFor(host: Host, name: string): string {
  const stem = name.replace(/\.ya?ml$/, '');
  const problem = stem.startsWith('.') ? 'name must not start with a dot' : checkWorkflowName(stem);
  if (problem) throw new Refusal('invalid', problem);
  return join(host.settings.paths.workflowDirs[0], `${stem}.yaml`);
}

/** Where a text of this name would be saved: over the workflow that has the name, or in a new file. */
export function placeOf(host: Host, name: string): string {
  return filesNamed(host, name)[0] ?? pathFor(host, name);
}

export async function createWorkflow(host: Host, name: string, text = STARTER): Promise<void> {
  const path = freePath(host, name);
  checkLoads(path, text, host);
  mkdirSync(dirname(path), { recursive: true });
  await writeAtomically(path, text, { exclusive: true, mode: 0o600 });
}

/**
 * Replaces a workflow's text, and returns its new version. It throws a `LoadFailure` for a text that does not load,
 * and a conflict when the file is no longer at `editedVersion`.
 */
export function saveWorkflow(host: Host, fileName: string, text: string, editedVersion?: string): string {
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

/** The file stays in its directory. Earlier runs keep the name that they ran under, and a suspension goes along. */
export async function renameWorkflow(engine: Engine, fileName: string, newName: string): Promise<void> {
  const { host, store } = engine;
  const { path, fileName: oldStem } = findWorkflow(host, fileName);
  const stem = newName.replace(/\.ya?ml$/, '');
  freePath(host, newName);
  const { suspension } = await scheduleRow(engine, oldStem);
  await renameExclusively(path, join(dirname(path), stem + extname(path)));
  if (suspension?.isSuspended) await store.schedules.suspend(stem, suspension);
  await moveBelongings(engine, oldStem, stem);
}

/** Its runs stay. */
export async function deleteWorkflow(engine: Engine, fileName: string): Promise<void> {
  const { path, fileName: stem } = findWorkflow(engine.host, fileName);
  rmSync(path);
  await dropBelongings(engine, stem);
}

export function freePath(host: Host, name: string): string {
  const path = pathFor(host, name);
  if (filesNamed(host, name).length > 0) throw new AlreadyExists(`DAG ${name} already exists`);
  return path;
}

function checkLoads(path: string, text: string, host: Host): void {
  const { problems } = inspectText(path, text, host);
  if (problems.length > 0) throw new LoadFailure(problems);
}
