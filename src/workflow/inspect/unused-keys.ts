import { findProvider, type LlmProvider } from '../llm/providers.ts';
import { everyStep, type LoadedDocument } from '../root/load-document.ts';
import { scheduleEntries } from '../root/schedule.ts';
import type { Field } from '../source/field.ts';
import type { LoadedStep } from '../steps/load-context.ts';

// Warnings for keys that are valid but have no effect where they are written.

/** Keys that only apply to a file's first document: only it is scheduled, or started from Cockpit or a webhook. */
const ENTRY_KEYS = ['schedule', 'skip_if_successful', 'catchup_window', 'overlap_policy', 'run_config', 'webhook'];
const VAULT_OPTIONS = ['field', 'vault_address', 'vault_token'];

/** Warns of each of these keys that is set. `false` and `""` ask for nothing, so they are left alone. */
function warnUnused(owner: Field, keys: readonly string[], reason: string): void {
  for (const key of keys) {
    const field = owner.get(key);
    if (field && field.value !== false && field.value !== '') field.warn(`${key} has no effect ${reason}`);
  }
}

export function warnOfUnusedKeys(document: LoadedDocument, isChild: boolean): void {
  const { own, context } = document;
  const { root } = context;
  const steps = everyStep(document);
  root
    .get('max_active_runs')
    ?.warn('max_active_runs is deprecated and has no effect; use a queue with max_concurrency');
  // A base config applies to many workflows, so the remaining checks look only at the document's own keys.
  if (isChild) warnUnused(own, ENTRY_KEYS, 'in a later document, which runs only when a step calls it');
  else inspectSchedule(own, root);
  inspectMail(own, root, steps);
  if (!root.at('otel').get('enabled')) warnUnused(own, ['otel'], 'without otel.enabled');
  for (const secret of own.at('secrets').items()) inspectSecret(secret);
  if (root.at('artifacts', 'enabled').value === false)
    warnUnused(own.at('artifacts'), ['dir'], 'while enabled is false');
  if (!Array.isArray(root.at('steps').value) && own.string('type') === 'chain') {
    own.at('type').warn('type: chain has no effect on a map of steps; write them as a list');
  }
  for (const [, handler] of root.at('handler_on').entries()) {
    warnUnused(handler, ['depends', 'retry_policy', 'repeat_policy', 'continue_on'], 'on a handler');
  }
  const chosenByModel = new Set(context.type === 'agent' ? document.graph.steps : []);
  for (const step of steps) inspectPolicies(step, chosenByModel.has(step));
}

function inspectSchedule(own: Field, root: Field): void {
  if (!root.get('schedule')) {
    warnUnused(own, ['skip_if_successful', 'catchup_window', 'overlap_policy'], 'without a schedule');
  } else if (!root.trimmed('catchup_window') && own.string('overlap_policy') !== 'skip') {
    warnUnused(own, ['overlap_policy'], 'without catchup_window: a slot that comes during a run is skipped');
  }
  for (const { entry } of scheduleEntries(root.at('schedule'))) {
    if (entry.trimmed('profile')) entry.at('profile').warn('this entry never fires: Reprise has no runtime profiles');
  }
}

function inspectMail(own: Field, root: Field, steps: readonly LoadedStep[]): void {
  const mailOn = root.at('mail_on');
  if (!mailOn.flag('success')) warnUnused(own, ['info_mail'], 'without mail_on.success');
  if (!mailOn.flag('wait')) warnUnused(own, ['wait_mail'], 'without mail_on.wait');
  if (!mailOn.flag('failure') && !steps.some(({ step }) => step.mailOnError)) {
    warnUnused(own, ['error_mail'], "without mail_on.failure or a step's mail_on_error");
  }
}

function inspectSecret(secret: Field): void {
  const provider = secret.trimmed('provider');
  const options = secret.at('options');
  const unread = Object.keys(options.object).filter((key) => provider !== 'vault' || !VAULT_OPTIONS.includes(key));
  warnUnused(options, unread, `for the provider ${provider}`);
}

function inspectPolicies({ field, step }: LoadedStep, isChosenByModel: boolean): void {
  const repeat = field.at('repeat_policy');
  if (repeat.entries().length > 0 && !['repeat', 'condition', 'exit_code'].some((key) => repeat.get(key))) {
    repeat.warn('repeat_policy has no effect without repeat, condition or exit_code');
  }
  if (step.repeat?.condition) warnUnused(repeat, ['exit_code'], 'beside a condition, which alone decides');
  for (const policy of [repeat, field.at('retry_policy')]) {
    if (!policy.object.interval_sec) warnUnused(policy, ['backoff', 'max_interval_sec'], 'without an interval_sec');
  }
  const { failure, exitCodes, output, markSuccess } = step.continueOn;
  if (isChosenByModel) {
    warnUnused(field.at('continue_on'), ['mark_success'], 'in an agent DAG, whose model is shown every failure');
  } else if (markSuccess && !failure && exitCodes.length + output.length === 0) {
    warnUnused(field.at('continue_on'), ['mark_success'], 'without failure, exit_code or output');
  }
}

const NOT_FOR_AGENTS = ['stream', 'thinking', 'web_search', 'dags', 'tools', 'max_tools', 'tool_result_max_bytes'];

export function warnOfUnusedLlmKeys(document: LoadedDocument): void {
  const { own, context } = document;
  const chats = everyStep(document).flatMap(({ call }) =>
    call?.kind === 'action' && call.action === 'chat.completion' ? call.inputs : [],
  );
  for (const inputs of chats) {
    if (inputs.trimmed('prompt')) warnUnused(inputs, ['messages'], 'beside prompt');
    inspectFeatures(inputs);
  }
  // A chat step that names no model of its own takes the root's block.
  if (chats.some((inputs) => !inputs.get('model'))) inspectFeatures(context.root.at('llm'));
  else if (context.type === 'agent') warnUnused(own.at('llm'), NOT_FOR_AGENTS, "on an agent DAG's own decisions");
  else warnUnused(own, ['llm'], 'here: only an agent DAG, or a chat step with no model of its own, uses it');
}

function inspectFeatures(llm: Field): void {
  const entries = Array.isArray(llm.object.model) ? llm.at('model').items() : [llm];
  const providers = entries.map((entry) => findProvider(entry.trimmed('provider') ?? ''));
  for (const feature of ['thinking', 'web_search'] as const) {
    const settings = llm.at(feature);
    const keys = Object.keys(settings.object).filter((key) => key !== 'enabled');
    if (!settings.get('enabled')) warnUnused(settings, keys, `without ${feature}.enabled: true`);
    if (!settings.flag('enabled')) continue;
    for (const provider of providers) if (provider) inspectFor(provider, feature, llm, keys);
  }
}

function inspectFor(provider: LlmProvider, feature: 'thinking' | 'web_search', llm: Field, keys: string[]): void {
  const taken = provider[feature];
  const reason = `with the provider ${provider.name}`;
  if (!taken) warnUnused(llm, [feature], reason);
  else
    warnUnused(
      llm.at(feature),
      keys.filter((key) => !taken.includes(key)),
      reason,
    );
}
