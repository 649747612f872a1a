import { warningsOf } from '../../runtime/definition/entry.ts';
import { isObject, type Json } from '../../values/json.ts';
import { coerce } from '../../workflow/forms/scalars.ts';
import type { Inspection } from '../../workflow/load.ts';
import type { Param } from '../../workflow/params/param-set.ts';
import { formatParams } from '../../workflow/params/supplied.ts';
import { formatProblem, type Problem as LoadProblem } from '../../workflow/problem.ts';
import { runConfigOf } from '../../workflow/root/run-config.ts';
import type { Workflow } from '../../workflow/workflow.ts';
import type { ParamDef } from '../schemas/steps.ts';
import type { DagDetails, DagSummary, Problem, Validation } from '../schemas/workflows.ts';
import { conditionView, stepView } from './step.ts';

/** A file that does not load has only a name. */
export function dagSummaryView(name: string, workflow: Workflow | undefined): DagSummary {
  const { description, group, labels = [], queue, params, sections } = workflow ?? {};
  const defaults = (params?.declared ?? []).map((param) => [param.name, param.default ?? ''] as const);
  return {
    name,
    description,
    group,
    labels: [...labels],
    tags: [...labels],
    queue,
    params: defaults.map((pair) => pair.join('=')),
    defaultParams: formatParams({ values: defaults }),
    schedule: scheduleView(sections?.schedule),
  };
}

export function dagDetailsView(workflow: Workflow): DagDetails {
  const { params, retention } = workflow;
  return {
    ...dagSummaryView(workflow.name, workflow),
    type: workflow.type,
    steps: workflow.steps.map(stepView),
    handlerOn: Object.fromEntries(Object.entries(workflow.handlers).map(([kind, step]) => [kind, stepView(step)])),
    env: workflow.env.map(({ name, value }) => `${name}=${value}`),
    preconditions: workflow.preconditions.map(conditionView),
    paramDefs: params.declared.map(paramView),
    paramSchema: params.schema,
    runConfig: runConfigOf(workflow),
    tasks: workflow.goals.map(({ name, description }) => ({ name, description })),
    artifacts: workflow.artifacts,
    maxActiveSteps: workflow.maxActiveSteps,
    ...('days' in retention ? { histRetentionDays: retention.days } : { histRetentionRuns: retention.runs }),
  };
}

function paramView({ eval: expression, default: written, ...param }: Param): ParamDef {
  const typed = written === undefined ? undefined : (coerce(written, param.type) ?? written);
  return {
    ...param,
    default: typeof typed === 'bigint' ? written : typed,
    computed: expression !== undefined || undefined,
  };
}

function scheduleView(written: Json | undefined): DagSummary['schedule'] {
  const starts = isObject(written) ? written.start : written;
  return [starts ?? []].flat().map((entry) => {
    if (!isObject(entry)) return { kind: 'cron', expression: String(entry) };
    return entry.at ? { kind: 'at', at: String(entry.at) } : { kind: 'cron', expression: String(entry.expression) };
  });
}

export function problemViews(path: string, problems: readonly LoadProblem[]): Problem[] {
  return problems.map(({ file, line, column, field, message }) => ({
    file,
    inSpec: file === path,
    line,
    column,
    field,
    message,
  }));
}

export function findingsView(path: string, inspection: Inspection): Omit<Validation, 'valid'> {
  const { file, problems, notices } = inspection;
  return {
    errors: problems.map(formatProblem),
    problems: problemViews(path, problems),
    warnings: problemViews(path, warningsOf(inspection)),
    valueReferenceNotices: notices
      .filter((notice) => notice.always)
      .map(({ message, field, reference, line, column }) => ({
        message,
        fieldPath: field,
        token: reference,
        line,
        column,
      })),
    dag: file && dagDetailsView(file.entry),
  };
}
