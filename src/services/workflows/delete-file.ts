import { existsSync, rmSync } from 'node:fs';
import type { Engine } from '../../runtime/context/engine.ts';
import { listWorkflows } from '../../runtime/definition/directory.ts';
import { hasWorkflowExtension, projectOf, workflowPath } from '../../runtime/definition/find-file.ts';
import { pinDefinition } from '../../runtime/definition/pin.ts';
import { Refusal } from '../../values/failure.ts';
import { runLabel } from '../../workflow/full-name.ts';
import { dropBelongings } from './belongings.ts';

export interface FileDeletion {
  readonly path: string;
  /** Deletes the file with its schedule's state, webhook and notification rules. Its runs stay. */
  remove(): Promise<void>;
}

/** Finds the workflow file that a name or path means. It refuses while one of the file's runs is running. */
export async function planFileDeletion(engine: Engine, target: string): Promise<FileDeletion> {
  const { host, store } = engine;
  const path = workflowPath(target, host);
  if (!hasWorkflowExtension(path) || !existsSync(path))
    throw new Refusal('not-found', `cannot delete definition: "${target}" names no workflow file`);
  const entry = listWorkflows(host).entries.find((each) => each.path === path);
  // Outside the workflows directories, only loading it shows that a YAML file is a workflow.
  const name = entry?.name ?? pinDefinition(path, host).name;
  const checkIdle = async (): Promise<void> => {
    const [running] = await store.listRuns({ name, project: projectOf(path, host), statuses: ['running'], limit: 1 });
    if (running)
      throw new Refusal('conflict', `cannot delete definition: ${runLabel(running)} is running; stop it first`);
  };
  await checkIdle();
  return {
    path,
    async remove(): Promise<void> {
      await checkIdle();
      rmSync(path);
      if (entry) await dropBelongings(engine, entry.fileName);
    },
  };
}
