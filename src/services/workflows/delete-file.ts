import { existsSync, rmSync } from 'node:fs';
import type { Engine } from '../../runtime/context/engine.ts';
import { listWorkflows } from '../../runtime/definition/directory.ts';
import { hasWorkflowExtension, projectOf, workflowPath } from '../../runtime/definition/find-file.ts';
import { refuseOtherRepository } from '../../runtime/definition/lookup.ts';
import { pinDefinition } from '../../runtime/definition/pin.ts';
import { resolveRunName } from '../../runtime/journal/run-names.ts';
import { absolutePath } from '../../settings/home.ts';
import { Refusal } from '../../values/failure.ts';
import { displayName, runLabel, tagOf } from '../../workflow/full-name.ts';
import { dropBelongings } from './belongings.ts';

export interface FileDeletion {
  readonly path: string;
  /** The full name of its runs. */
  readonly name: string;
  /** Deletes the file with its schedule's state, webhook and notification rules. Its runs stay. */
  remove(): Promise<void>;
}

/** Finds the workflow file that a name or path means. It refuses while one of the file's runs is running. */
export async function planFileDeletion(engine: Engine, target: string): Promise<FileDeletion> {
  const { host, store } = engine;
  // What is spelt like a file is never searched for, or a command that is repeated would delete a second file.
  const isPath = hasWorkflowExtension(target);
  const path = isPath ? absolutePath(target, host.variables, host.cwd) : workflowPath(target, host);
  if (!hasWorkflowExtension(path) || !existsSync(path) || path === host.settings.paths.baseConfig)
    throw new Refusal('not-found', `cannot delete definition: "${isPath ? path : target}" names no workflow file`);
  const entry = listWorkflows(host).entries.find((each) => each.path === path);
  // Outside the workflows directories, only loading it shows that a YAML file is a workflow.
  const name = entry?.name ?? pinDefinition(path, host).name;
  if (!isPath) await checkMeant(engine, target, name, path);
  const checkIdle = async (): Promise<void> => {
    const [running] = await store.listRuns({ name, project: projectOf(path, host), statuses: ['running'], limit: 1 });
    if (running)
      throw new Refusal('conflict', `cannot delete definition: ${runLabel(running)} is running; stop it first`);
  };
  await checkIdle();
  return {
    path,
    name,
    async remove(): Promise<void> {
      await checkIdle();
      rmSync(path);
      if (entry) await dropBelongings(engine, entry.fileName);
    },
  };
}

/** A repository's workflow keeps its name for as long as it has runs, though a search for its file finds a namesake. */
async function checkMeant(engine: Engine, typed: string, name: string, path: string): Promise<void> {
  refuseOtherRepository(engine.host, typed, name);
  const meant = await resolveRunName(engine, typed);
  if (tagOf(meant) && tagOf(meant) !== tagOf(name))
    throw new Refusal(
      'not-found',
      `cannot delete definition: ${displayName(meant)} has no file; if you mean ${path}, give that path`,
    );
}
