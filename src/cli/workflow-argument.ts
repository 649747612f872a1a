import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Engine } from '../runtime/context/engine.ts';
import type { LoadedWorkflow } from '../runtime/definition/definition.ts';
import {
  existingWorkflowPath,
  hasWorkflowExtension,
  projectOf,
  workflowPath,
} from '../runtime/definition/find-file.ts';
import { type PinOptions, pinDefinition } from '../runtime/definition/pin.ts';
import { repositoryOfFile } from '../runtime/definition/repository.ts';
import {
  findRun,
  latestRun,
  type RunAddress,
  type RunRow,
  resolveRunName,
  runById,
} from '../services/runs/read-runs.ts';
import { Failure } from '../values/failure.ts';
import { fullName, tagOf } from '../workflow/full-name.ts';
import { formatProblem } from '../workflow/problem.ts';
import { stemOf } from '../workflow/source/workflow-source.ts';
import type { Invocation } from './invocation.ts';

/** The workflow in the file that the argument means. */
function loadTarget({ target, host }: Invocation, options?: PinOptions): LoadedWorkflow {
  try {
    return pinDefinition(existingWorkflowPath(target, host), host, options);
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

/** The full name of the argument's runs. It is a workflow's name, which needs no file, unless it is spelt like a file. */
export async function targetName(call: Invocation, engine: Engine, id?: string): Promise<string> {
  return (await targetWorkflow(call, engine, id)).name;
}

/** The run that the argument means with this id, or with none its latest. */
async function targetWorkflow(call: Invocation, engine: Engine, id?: string): Promise<RunAddress> {
  if (!hasWorkflowExtension(call.target)) return { name: await resolveRunName(engine, call.target, id), id };
  const { name, workflow, definition, file } = loadTarget(call);
  // 0.1.0 gave the runs of a repository's file their plain name.
  const isPlain = id && name !== workflow.name && !(await runById(engine, name, id));
  return { name: isPlain ? workflow.name : name, id, project: definition.projectOf(file) };
}

/** The run that the argument, `--run-id` and `--sub-run-id` choose. */
export async function targetRun(call: Invocation, engine: Engine): Promise<RunRow> {
  const { id, childId } = chosenIds(call);
  return findRun(engine, { ...(await targetWorkflow(call, engine, id)), childId });
}

/** The name of the argument's workflow. Its runs can still be reached after its file has been broken or deleted. */
export async function nameOfRuns(call: Invocation, engine: Engine): Promise<string> {
  const { host, target } = call;
  const isFile = hasWorkflowExtension(target);
  const name = isFile
    ? fullName(stemOf(target), repositoryOfFile(workflowPath(target, host), host)?.tag)
    : await resolveRunName(engine, target);
  try {
    const loaded = loadTarget(call);
    // The built-in `do` has no file, and one of that name elsewhere is another workflow.
    return tagOf(name) && tagOf(name) !== loaded.repository?.tag ? name : loaded.name;
  } catch (error) {
    if (!(await latestRun(engine, name))) throw error;
    return name;
  }
}

/**
 * Keeps the runs that belong to the project of the argument's file. If the argument names no file and the runs belong
 * to several projects, it throws.
 */
export function ofTargetProject(call: Invocation, rows: readonly RunRow[], knownFile?: string): RunRow[] {
  // A full name is of one project only.
  if (rows.some(({ name }) => tagOf(name))) return [...rows];
  const { host, target } = call;
  const file = knownFile ?? fileOf(call, rows);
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
function chosenIds({ flags }: Invocation): { readonly id?: string; readonly childId?: string } {
  const [id, childId] = [flags.text('run-id'), flags.text('sub-run-id')];
  if (childId && !id) throw new Failure('--sub-run-id requires --run-id');
  return { id, childId };
}
