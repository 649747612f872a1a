import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Engine } from '../runtime/context/engine.ts';
import type { LoadedWorkflow } from '../runtime/definition/definition.ts';
import { hasWorkflowExtension, projectOf, workflowPath } from '../runtime/definition/find-file.ts';
import { type PinOptions, pinDefinition } from '../runtime/definition/pin.ts';
import { latestRun, type RunRow } from '../services/runs/read-runs.ts';
import { Failure } from '../values/failure.ts';
import { formatProblem } from '../workflow/problem.ts';
import { stemOf } from '../workflow/source/workflow-source.ts';
import type { Invocation } from './invocation.ts';

/** The workflow in the file that the argument means. */
export function loadTarget({ target, host }: Invocation, options?: PinOptions): LoadedWorkflow {
  try {
    return pinDefinition(workflowPath(target, host), host, options);
  } catch (error) {
    throw error instanceof Failure ? new Failure(`failed to load DAG from ${target}: ${error.message}`) : error;
  }
}

/** The same for a new run, with a warning on stderr for whatever will not work as it is written. */
export function loadTargetToRun(call: Invocation): LoadedWorkflow {
  const warnings = new Set<string>();
  const loaded = loadTarget(call, {
    name: call.flags.text('name'),
    defaultWorkingDir: call.flags.text('default-working-dir'),
    warn: (warning): void => void warnings.add(formatProblem(warning)),
  });
  for (const warning of warnings) call.log('warn', warning);
  return loaded;
}

/** The argument is a workflow's name, which needs no file, unless it is spelt like a file. */
export function targetName(call: Invocation): string {
  return targetWorkflow(call).name;
}

/** The workflow's name, and its project if the argument is a file. */
export function targetWorkflow(call: Invocation): { readonly name: string; readonly project?: string } {
  if (!hasWorkflowExtension(call.target)) return { name: call.target };
  const { workflow, definition, file } = loadTarget(call);
  return { name: workflow.name, project: definition.projectOf(file) };
}

/** The name of the argument's workflow. Its runs can still be reached after its file has been broken or deleted. */
export async function nameOfRuns(call: Invocation, engine: Engine): Promise<string> {
  try {
    return loadTarget(call).workflow.name;
  } catch (error) {
    const name = hasWorkflowExtension(call.target) ? stemOf(call.target) : call.target;
    if (!(await latestRun(engine, name))) throw error;
    return name;
  }
}

/**
 * Keeps the runs that belong to the project of the argument's file. If the argument names no file and the runs belong
 * to several projects, it throws.
 */
export function ofTargetProject(call: Invocation, rows: readonly RunRow[]): RunRow[] {
  const { host, target } = call;
  const file = fileOf(call, rows);
  const project = file && projectOf(file, host);
  const others = [...new Set(rows.map((row) => row.project))].filter((each) => each !== project);
  const places = others.map((each) => resolve(host.settings.paths.homeWorkflows, each)).join(', ');
  if (!project) {
    if (others.length <= 1) return [...rows];
    throw new Failure(`"${target}" names workflows in several directories (${places}); give the path of its file`);
  }
  if (others.length > 0) call.log('info', `the runs of the workflow of that name in ${places} are left alone`);
  return rows.filter((row) => row.project === project);
}

function fileOf({ host, target }: Invocation, rows: readonly RunRow[]): string | undefined {
  const path = workflowPath(target, host);
  if (!hasWorkflowExtension(target)) return existsSync(path) ? path : undefined;
  // A deleted file of the current directory takes precedence over one in the workflows directory.
  const local = resolve(host.cwd, target);
  const project = projectOf(local, host);
  return rows.some((row) => row.project === project) ? local : path;
}

/** The run that `--run-id` and `--sub-run-id` choose. */
export function chosenIds({ flags }: Invocation): { readonly id?: string; readonly childId?: string } {
  const [id, childId] = [flags.text('run-id'), flags.text('sub-run-id')];
  if (childId && !id) throw new Failure('--sub-run-id requires --run-id');
  return { id, childId };
}
