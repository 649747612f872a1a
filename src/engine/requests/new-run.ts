import { dirname, join } from 'node:path';
import type { RunOrigin, RunPlaces } from '../../run/events.ts';
import { directoryStamp, fileStamp } from '../../run/log-paths.ts';
import type { Labels } from '../../run/placement.ts';
import { findStep, undecidedGateBefore } from '../../run/retry.ts';
import { absolutePath } from '../../settings/home.ts';
import { Conflict } from '../../store/store.ts';
import { AlreadyExists, Refusal } from '../../values/failure.ts';
import { resolveText } from '../../values/resolve.ts';
import { checkRunId } from '../../workflow/names.ts';
import type { SettledParams, SuppliedParams } from '../../workflow/params/param-set.ts';
import { settleParams } from '../../workflow/params/settle.ts';
import type { Located } from '../definition/definition.ts';
import type { Engine, Host } from '../engine.ts';
import type { RunEnvironment } from '../environment/environment.ts';
import { declaredScope } from '../environment/run-scope.ts';
import { newId } from '../ids.ts';
import { Journal } from '../journal/journal.ts';

export interface RunRequest
  extends Pick<RunOrigin, 'trigger' | 'actor' | 'scheduledAt' | 'slot' | 'variables' | 'parent' | 'root'> {
  readonly located: Located;
  readonly id?: string;
  readonly params?: SuppliedParams;
  /** The params of an earlier run, which are not checked or evaluated again. */
  readonly settledParams?: SettledParams;
  readonly labels?: readonly string[];
  readonly queue?: string;
  readonly defaultWorkingDir?: string;
  /** The only steps to run. */
  readonly only?: readonly string[];
  /** Takes the place of the workflow's `worker_selector`. */
  readonly selector?: Labels | 'local';
  readonly parentEnvironment?: RunEnvironment;
  /** Refuses the run while its workflow is running; one for a queue, also while it is queued. */
  readonly singleton?: boolean;
}

/** A run that is ready to be committed, by whoever starts or queues it. */
export async function newRun(engine: Engine, request: RunRequest): Promise<Journal> {
  const { located, id = newId(), params: supplied = { values: [] } } = request;
  const { workflow } = located;
  const badId = checkRunId(id);
  if (badId) throw new Refusal('invalid', badId);
  // Its page would show the newest run's evidence, and decide on this one.
  if (id === 'latest') throw new Refusal('invalid', 'the run ID "latest" stands for the newest run; choose another');
  if (request.id && (await engine.store.findRun(workflow.name, id))) throw alreadyExists(workflow.name, id);

  const evaluate = async (text: string, earlier: ReadonlyMap<string, string>): Promise<string> =>
    (await import('./evaluate-param.ts')).evaluateParam(text, {
      engine,
      workflow,
      earlier,
      parent: request.parentEnvironment,
    });
  const params = request.settledParams ?? (await settleParams(workflow.params, supplied, evaluate));
  const origin = await originOf(engine.host, request, id, params);
  if (!request.only) return Journal.create(engine.store, located, origin);

  const { state } = Journal.create(engine.store, located, origin);
  const only = request.only.map((name) => findStep(state, name));
  for (const node of only) {
    const gate = undecidedGateBefore(node, only);
    if (gate)
      throw new Refusal(
        'invalid',
        `step "${node.id}" comes after "${gate.id}", which a person must complete; select that too`,
      );
  }
  return Journal.create(engine.store, located, { ...origin, only: only.map((node) => node.id) });
}

/** What to throw for an error in the first commit of a run. */
export function whyNotCreated(error: unknown, { name, id }: RunOrigin): unknown {
  if (!(error instanceof Conflict)) return error;
  if (error.reason === 'already-running') return new AlreadyExists(`DAG ${name} is already running (singleton mode)`);
  if (error.reason === 'already-queued') return new AlreadyExists(`DAG ${name} is already in queue (singleton mode)`);
  return alreadyExists(name, id);
}

export function alreadyExists(name: string, id: string): Refusal {
  return new AlreadyExists(`DAG "${name}" with ID "${id}" already exists`);
}

export async function originOf(host: Host, request: RunRequest, id: string, params: SettledParams): Promise<RunOrigin> {
  const { located, trigger, actor, scheduledAt, slot, parent, root } = request;
  const { workflow, definition, file, document } = located;
  const key = newId();
  // What the calling step passed by name wins over a variable of that name in its run.
  const passed = new Set(parent ? request.params?.values.map(({ name }) => name) : []);
  const variables = { ...request.variables, ...Object.fromEntries(params.values.filter(([name]) => passed.has(name))) };
  return {
    key,
    name: workflow.name,
    id,
    definition: definition.hash,
    file,
    document,
    params,
    variables: Object.keys(variables).length > 0 ? variables : undefined,
    trigger,
    actor,
    labels: [...new Set([...workflow.labels, ...(request.labels ?? [])])],
    queue: request.queue || workflow.queue || workflow.name,
    scheduledAt,
    slot,
    parent,
    root,
    selector: host.settings.databaseUrl
      ? await (await import('../placement/route-run.ts')).selectorFor(host, request, params)
      : undefined,
    places: await placesOf(host, request, { key, id, params }),
  };
}

async function placesOf(
  host: Host,
  request: RunRequest,
  run: Pick<RunOrigin, 'key' | 'id' | 'params'>,
): Promise<RunPlaces> {
  const { workflow, file } = request.located;
  const { paths } = host.settings;
  const now = Date.now();
  const folder = async (written: string | undefined, fallback: string): Promise<string> => {
    const resolved =
      written && (await resolveText(written, declaredScope(workflow, run.params), { host: host.variables }));
    const base = resolved ? absolutePath(resolved, host.variables, dirname(file)) : fallback;
    return join(base, workflow.name, `dag-run_${directoryStamp(now)}_${run.id}`);
  };
  const logDir = await folder(workflow.logDir, paths.logs);
  const dataDir = join(paths.data, 'runs', run.key);
  return {
    logDir,
    logFile: join(logDir, `dag-run_${fileStamp(now)}.${run.id.slice(0, 8)}.log`),
    dataDir,
    workDir: join(dataDir, 'work'),
    evidenceDir: join(dataDir, 'evidence'),
    artifactsDir: workflow.artifacts.enabled ? await folder(workflow.artifacts.dir, paths.artifacts) : undefined,
    defaultWorkingDir: request.defaultWorkingDir && absolutePath(request.defaultWorkingDir, host.variables, host.cwd),
  };
}
