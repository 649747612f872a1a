/** Every valid path after `context.`, with the variable that holds the same value, if there is one. */
export const CONTEXT_FIELDS: ReadonlyMap<string, string | undefined> = new Map([
  ['dag.name', 'DAG_NAME'],
  ['dag.repository', 'DAG_REPOSITORY'],
  ['run.id', 'DAG_RUN_ID'],
  ['run.status', 'DAG_RUN_STATUS'],
  ['run.scheduled_at', undefined],
  ['run.interval_start', undefined],
  ['run.interval_end', undefined],
  ['run.next_scheduled_at', undefined],
  ['run.timezone', undefined],
  ['run.root_name', undefined],
  ['run.root_id', undefined],
  ['attempt.id', undefined],
  ['attempt.started_at', undefined],
  ['step.name', 'DAG_RUN_STEP_NAME'],
  ['step.id', undefined],
  ['step.repeat_index', 'DAG_RUN_STEP_REPEAT_INDEX'],
  ['trigger.type', undefined],
  ['trigger.actor', undefined],
  ['paths.log_file', 'DAG_RUN_LOG_FILE'],
  ['paths.work_dir', 'DAG_RUN_WORK_DIR'],
  ['paths.artifacts_dir', 'DAG_RUN_ARTIFACTS_DIR'],
  ['paths.step_stdout_file', 'DAG_RUN_STEP_STDOUT_FILE'],
  ['paths.step_stderr_file', 'DAG_RUN_STEP_STDERR_FILE'],
  ['paths.step_output_file', 'DAGU_OUTPUT_FILE'],
  ['paths.wiki_dir', 'DAG_WIKI_DIR'],
  ['paths.docs_dir', 'DAG_DOCS_DIR'],
  ['profile.name', undefined],
  ['profile.resolved_at', undefined],
  ['pushback.iteration', 'DAG_PUSHBACK_ITERATION'],
  ['pushback.previous_stdout_file', 'DAG_PUSHBACK_PREVIOUS_STDOUT_FILE'],
]);

const VARIABLES_WITHOUT_FIELD = ['DAG_PARAMS_JSON', 'DAGU_PARAMS_JSON', 'DAG_WAITING_STEPS', 'DAG_PUSHBACK'];

/** Whether the engine sets this variable itself. */
export function isManagedVariable(name: string): boolean {
  return VARIABLES_WITHOUT_FIELD.includes(name) || [...CONTEXT_FIELDS.values()].includes(name);
}

/** The field that a reference without `context.`, such as `${run.id}`, stands for. */
export function fieldOfAlias(alias: string): string | undefined {
  if (alias === 'run.started_at') return 'attempt.started_at';
  if (alias === 'attempt.started_at' || alias === 'step.repeat_index') return undefined;
  return CONTEXT_FIELDS.has(alias) ? alias : undefined;
}
