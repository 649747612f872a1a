import type { RunOrigin } from '../../run/events.ts';
import type { RunState } from '../../run/state.ts';
import type { Settings } from '../../settings/settings.ts';
import { CONTEXT_FIELDS } from '../../values/context-fields.ts';
import { definedEntries, emptyScope, type Scope, type Variables } from '../../values/scope.ts';
import { timeText } from '../../values/time.ts';
import { allSteps } from '../../workflow/all-steps.ts';
import { shortName } from '../../workflow/full-name.ts';
import { directoryOf } from '../../workflow/source/workflow-source.ts';
import type { Workflow } from '../../workflow/workflow.ts';

/** The fields of `context` that are the same for every step of a run's attempt. */
export function runContext(
  state: RunState,
  attempt: { id: string; startedAt: number },
  settings: Settings,
  workspaceDir?: string,
): Variables {
  const { name, id, root, scheduledAt, slot, actor, places, checkout } = state.origin;
  const time = (at?: number): string | undefined => (at === undefined ? undefined : timeText(at));
  return new Map(
    definedEntries({
      'dag.name': shortName(name),
      'dag.repository': checkout,
      'run.id': id,
      'run.scheduled_at': time(scheduledAt),
      'run.interval_start': time(slot && (slot.previous ?? scheduledAt)),
      'run.interval_end': time(slot && scheduledAt),
      'run.next_scheduled_at': time(slot?.next),
      'run.timezone': slot?.zone,
      'run.root_name': root && shortName(root.name),
      'run.root_id': root?.id,
      'attempt.id': attempt.id,
      'attempt.started_at': timeText(attempt.startedAt),
      'trigger.type': state.trigger,
      'trigger.actor': actor?.name,
      'paths.log_file': places.logFile,
      'paths.work_dir': places.workDir,
      'paths.artifacts_dir': places.artifactsDir,
      'paths.wiki_dir': settings.paths.wiki,
      'paths.docs_dir': settings.paths.wiki,
      'workspace.path': workspaceDir,
    }),
  );
}

/** What `.` means at the root of the run's workflow. */
export function baseDirOf({ checkout, file }: RunOrigin): string {
  return checkout ?? directoryOf(file);
}

/** The variables that go with fields of `context`. */
export function contextVariables(context: Iterable<readonly [string, string]>): [string, string][] {
  return [...context].flatMap(([field, value]): [string, string][] => {
    const name = CONTEXT_FIELDS.get(field);
    return name ? [[name, value]] : [];
  });
}

/** What neither params nor `env` can change for a step. */
export function protectedVariables(context: Variables, { params }: RunOrigin): [string, string][] {
  return [
    ...contextVariables(context),
    ...definedEntries({ DAG_PARAMS_JSON: params.json, DAGU_PARAMS_JSON: params.json }),
  ];
}

/** Consts and params, and no variables yet. */
export function declaredScope(workflow: Workflow, params: RunOrigin['params']): Scope {
  return {
    ...emptyScope,
    consts: workflow.consts,
    params: new Map(params.values),
    declaredParams: new Set(workflow.params.declared.map(({ name }) => name)),
    paramsJson: params.json,
    unresolved: params.unresolved,
  };
}

/** Tells a path into one of the workflow's steps or outputs from text that only looks like one. */
export function stepNames(workflow: Workflow): Pick<Scope, 'isStep' | 'isOutput'> {
  const steps = allSteps(workflow);
  const ids = new Set(steps.map(({ id }) => id));
  const outputs = new Set(steps.map(({ output }) => output.variable));
  return { isStep: (id) => ids.has(id), isOutput: (name) => outputs.has(name) };
}
