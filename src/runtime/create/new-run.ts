import { dirname, join } from 'node:path';
import type { RunOrigin, RunPlaces } from '../../run/events.ts';
import { MAX_ITEM_BYTES } from '../../run/item.ts';
import { directoryStamp, fileStamp } from '../../run/log-paths.ts';
import type { Labels } from '../../run/placement.ts';
import { limitedQueueKey, projectQueueKey } from '../../run/queue-key.ts';
import { findStep, undecidedGateBefore } from '../../run/retry.ts';
import { carrierIn } from '../../run/trace/context.ts';
import { absolutePath } from '../../settings/home.ts';
import { HOME_PROJECT } from '../../store/projects.ts';
import { Conflict } from '../../store/store.ts';
import { AlreadyExists, Refusal } from '../../values/failure.ts';
import { resolveText } from '../../values/resolve.ts';
import { isPositional } from '../../values/scan.ts';
import { shortName } from '../../workflow/full-name.ts';
import { checkRunId } from '../../workflow/names.ts';
import { bindParams } from '../../workflow/params/bind.ts';
import type { BoundParams, SuppliedParams } from '../../workflow/params/param-set.ts';
import type { Engine } from '../context/engine.ts';
import type { LoadedWorkflow } from '../definition/definition.ts';
import type { RunEnvironment } from '../environment/environment.ts';
import { declaredScope } from '../environment/run-scope.ts';
import type { Host } from '../host/host.ts';
import { newId } from '../host/ids.ts';
import { Journal } from '../journal/journal.ts';

export interface RunRequest
  extends Pick<RunOrigin, 'trigger' | 'actor' | 'scheduledAt' | 'slot' | 'variables' | 'parent' | 'root'>,
    Pick<RunOrigin, 'title' | 'item' | 'after' | 'startsItself' | 'defaultBase' | 'traceCarrier'> {
  readonly loaded: LoadedWorkflow;
  readonly id?: string;
  readonly params?: SuppliedParams;
  /** The params of an earlier run, which are not checked or evaluated again. */
  readonly settledParams?: BoundParams;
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
  /** Refuses the run if its item has had any, even one that failed or was stopped. */
  readonly isOncePerItem?: boolean;
  /** The limit of a queue that it shares only with runs of its workflow that ask for the same. */
  readonly parallel?: number;
  /** It starts at once, and does not come through its queue. */
  readonly isDirect?: boolean;
}

/** Stages a new run. The caller commits it, by starting or queuing it. */
export async function newRun(engine: Engine, request: RunRequest): Promise<Journal> {
  const { loaded, id = newId(), params: supplied = { values: [] } } = request;
  const { workflow } = loaded;
  const badId = checkRunId(id);
  if (badId) throw new Refusal('invalid', badId);
  // A run with this id would have a page that shows the newest run's evidence, but decides on this run.
  if (id === 'latest') throw new Refusal('invalid', 'the run ID "latest" stands for the newest run; choose another');
  if (request.id && (await engine.store.findRun(loaded.name, id))) throw alreadyExists(loaded.name, id);
  if (Buffer.byteLength(request.item ?? '') > MAX_ITEM_BYTES)
    throw new Refusal('invalid', `an item may have at most ${MAX_ITEM_BYTES} bytes`);

  const evaluate = async (text: string, earlier: ReadonlyMap<string, string>): Promise<string> =>
    (await import('./evaluate-param.ts')).evaluateParam(text, {
      engine,
      workflow,
      earlier,
      parent: request.parentEnvironment,
    });
  const params = request.settledParams ?? (await bindParams(workflow.params, supplied, evaluate));
  const origin = await originOf(engine.host, request, id, params, engine.clock.now());
  if (!request.only) return Journal.create(engine, loaded, origin);

  const { state } = Journal.create(engine, loaded, origin);
  const only = request.only.map((name) => findStep(state, name));
  for (const node of only) {
    const gate = undecidedGateBefore(node, only);
    if (gate)
      throw new Refusal(
        'invalid',
        `step "${node.id}" comes after "${gate.id}", which a person must complete; select that too`,
      );
  }
  return Journal.create(engine, loaded, { ...origin, only: only.map((node) => node.id) });
}

/** What to throw for an error in the first commit of a run. */
export function whyNotCreated(error: unknown, { name, id }: RunOrigin): unknown {
  if (!(error instanceof Conflict)) return error;
  if (error.reason === 'already-running')
    return new AlreadyExists(`DAG ${shortName(name)} is already running (singleton mode)`);
  if (error.reason === 'already-queued')
    return new AlreadyExists(`DAG ${shortName(name)} is already in queue (singleton mode)`);
  return alreadyExists(name, id);
}

export function alreadyExists(name: string, id: string): Refusal {
  return new AlreadyExists(`DAG "${shortName(name)}" with ID "${id}" already exists`);
}

export async function originOf(
  host: Host,
  request: RunRequest,
  id: string,
  params: BoundParams,
  now: number,
): Promise<RunOrigin> {
  const { loaded, trigger, actor, scheduledAt, slot, parent, root } = request;
  const { workflow, definition, file, document } = loaded;
  const key = newId();
  // A named param that the calling step passed wins over a variable of that name in its run.
  const passed = new Set(parent ? params.supplied?.filter((name) => !isPositional(name)) : []);
  const variables = { ...request.variables, ...Object.fromEntries(params.values.filter(([name]) => passed.has(name))) };
  return {
    key,
    name: loaded.name,
    id,
    definition: definition.hash,
    file,
    document,
    checkout: loaded.repository?.checkout,
    params,
    variables: Object.keys(variables).length > 0 ? variables : undefined,
    trigger,
    actor,
    labels: [...new Set([...workflow.labels, ...(request.labels ?? [])])],
    queue: request.queue || workflow.queue || workflow.name,
    queueKey: queueKeyOf(host, request, key),
    scheduledAt,
    slot,
    parent,
    root,
    title: request.title,
    item: request.item,
    after: request.after,
    startsItself: request.startsItself || (request.after && true),
    defaultBase: request.defaultBase,
    // A server's own context would put every run that it ever starts into one trace.
    traceCarrier:
      request.traceCarrier ?? (trigger === 'subdag' || host.isService ? undefined : carrierIn(host.variables)),
    selector: host.settings.databaseUrl
      ? await (await import('./selector.ts')).selectorFor(host, request, params)
      : undefined,
    places: await placesOf(host, request, { key, id, params }, now),
  };
}

/**
 * A queue that somebody has named or declared is shared by all projects. Without one, a run that was started directly
 * in a workspace of its own is counted alone, so that after a decision it does not wait for the workflow's other runs.
 */
function queueKeyOf(
  { settings }: Host,
  { loaded, queue, isDirect, parallel }: RunRequest,
  key: string,
): string | undefined {
  const { workflow, definition, file } = loaded;
  const project = definition.projectOf(file);
  const isShared = queue || workflow.queue || settings.queueLimits.has(workflow.name);
  if (!isShared && parallel) return limitedQueueKey(workflow.name, project, parallel);
  if (!isShared && isDirect && workflow.workspace) return projectQueueKey(workflow.name, key);
  return isShared || project === HOME_PROJECT ? undefined : projectQueueKey(workflow.name, project);
}

async function placesOf(
  host: Host,
  request: RunRequest,
  run: Pick<RunOrigin, 'key' | 'id' | 'params'>,
  now: number,
): Promise<RunPlaces> {
  const { workflow, file, name, repository } = request.loaded;
  const { defaultWorkingDir = repository?.checkout } = request;
  const { paths } = host.settings;
  const folder = async (written: string | undefined, fallback: string): Promise<string> => {
    const resolved =
      written && (await resolveText(written, declaredScope(workflow, run.params), { host: host.variables }));
    const base =
      resolved && !host.test ? absolutePath(resolved, host.variables, repository?.checkout ?? dirname(file)) : fallback;
    return join(base, name, `dag-run_${directoryStamp(now)}_${run.id}`);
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
    defaultWorkingDir: defaultWorkingDir && absolutePath(defaultWorkingDir, host.variables, host.cwd),
  };
}
