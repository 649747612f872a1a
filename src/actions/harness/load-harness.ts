import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import type { ActionLoadContext } from '../../workflow/action-spec.ts';
import type { SourceLocation } from '../../workflow/problem.ts';
import { permissionProblem } from './acp.ts';
import { candidateOf, findProvider, unknownProvider } from './candidates.ts';
import { eventsOf, usageSourceOf } from './events.ts';
import { hyphenated, RESERVED_KEYS } from './flags.ts';
import { unknownFlags } from './mistyped-flags.ts';

type ReportProblem = (key: string, message: string, unsupported?: string) => void;

/** Checks a step's `with`, and fills it in from the root key `harness`, whose own faults are reported there. */
export function loadHarness(inputs: JsonObject, { location, step, root }: ActionLoadContext): JsonObject {
  const defaults = isObject(root.harness) ? root.harness : undefined;
  const prompt = loadPrompt(inputs.prompt, location.at('prompt'));
  if (inputs.stdin != null && typeof inputs.stdin !== 'string')
    location.at('stdin').error('with.stdin must be a string');
  if (step.stdin != null)
    location.error('a harness.run step does not support the stdin field; put the text in with.stdin');
  checkConfig(inputs, location, root, defaults !== undefined);
  if (!step.working_dir && !root.working_dir && !root.workspace) warnOfScratchDirectory({ location, step, root });
  const config = withDefaults(inputs, defaults ?? {}, root);
  checkFlagNames(config, location, root);
  const candidate = step.session === 'resume' && candidateOf(config, root.harnesses);
  if (candidate && !eventsOf(candidate)?.resume) {
    location.error(`${usageSourceOf(candidate).name} cannot continue a conversation; remove session: resume`);
  }
  return { ...config, prompt };
}

/** Checks the root key `harness`. */
export function checkDefaults(value: Json, location: SourceLocation, root: JsonObject): void {
  if (value === null) return;
  if (!isObject(value)) {
    location.error('harness must be an object with a provider and its flags');
    return;
  }
  for (const key of ['prompt', 'stdin']) {
    if (key in value) location.at(key).error(`harness.${key} is not supported; write it in the with of each step`);
  }
  checkConfig(value, location, root, false);
}

function loadPrompt(value: Json | undefined, location: SourceLocation): string {
  if (Array.isArray(value) && value.length > 1) {
    location.error('harness.run supports only one command: write the prompt as one string');
    return '';
  }
  const single = Array.isArray(value) ? value[0] : value;
  const prompt = single === undefined || typeof single === 'object' ? '' : String(single);
  if (isObject(single)) location.error('with.prompt must be a string; put it in quotes if it holds a colon');
  else if (prompt.trim() === '') location.error('with.prompt is required');
  return prompt.includes('\n') ? prompt : prompt.trim();
}

function checkConfig(config: JsonObject, location: SourceLocation, root: JsonObject, inheritsProvider: boolean): void {
  const report: ReportProblem = (key, message, unsupported) => location.at(key).error(message, unsupported);
  if (config.provider != null || !inheritsProvider) checkProvider(config.provider, root, report);
  checkFlags(config, report);
  const { fallback } = config;
  if (fallback == null) return;
  if (!Array.isArray(fallback)) {
    report('fallback', 'fallback must be an array of objects');
    return;
  }
  for (const [index, entry] of fallback.entries()) {
    const entryLocation = location.at('fallback', index);
    if (!isObject(entry)) {
      entryLocation.error(`fallback[${index}] must be an object`);
      continue;
    }
    const reportEntry: ReportProblem = (key, message) =>
      entryLocation.at(key).error(`invalid fallback[${index}]: ${message}`);
    if ('fallback' in entry) reportEntry('fallback', 'config.fallback is not supported inside fallback providers');
    checkProvider(entry.provider, root, reportEntry);
    checkFlags(entry, reportEntry);
  }
}

function checkProvider(name: Json | undefined, root: JsonObject, report: ReportProblem): void {
  if (typeof name !== 'string' || name.trim() === '') {
    report('provider', 'config.provider is required: name a coding agent, such as claude or codex');
  } else if (!name.includes('${') && !findProvider(name.trim(), root.harnesses)) {
    report('provider', unknownProvider(name, root.harnesses));
  }
}

function checkFlags(config: JsonObject, report: ReportProblem): void {
  for (const [key, value] of Object.entries(config)) {
    if (key === 'binary' || key === 'prompt_args') {
      report(key, `config.${key} is not supported; define a provider under harnesses`);
    } else if (key === 'acp_permission') {
      const problem = permissionProblem(value);
      if (problem) report(key, problem);
    } else if (key === 'managed' && value !== false && value !== null) {
      report(key, 'managed OpenCode is unsupported; remove managed to run its CLI', 'managed OpenCode');
    } else if (
      !RESERVED_KEYS.includes(key) &&
      [value].flat().some((item) => typeof item === 'object' && item !== null)
    ) {
      report(key, `${key} becomes a flag, so it must be a string, number, boolean or a list of those; quote any JSON`);
    }
  }
}

/** `config` has the keys from the root key `harness` too, since they reach whichever provider the step picks. */
function checkFlagNames(config: JsonObject, location: SourceLocation, root: JsonObject): void {
  const candidate = candidateOf(config, root.harnesses);
  for (const { key, message, isMistyped } of candidate ? unknownFlags(candidate) : []) {
    if (isMistyped) location.at(key).error(message);
    else location.at(key).warn(message);
  }
  for (const [index, entry] of (Array.isArray(config.fallback) ? config.fallback : []).entries())
    if (isObject(entry)) checkFlagNames(entry, location.at('fallback', index), root);
}

function withDefaults(inputs: JsonObject, defaults: JsonObject, root: JsonObject): JsonObject {
  const provider = inputs.provider ?? defaults.provider ?? '';
  const isCustom = findProvider(String(provider).trim(), root.harnesses)?.custom !== undefined;
  const spelling = (key: string): string => (isCustom ? key : hyphenated(key));
  const written = new Set(Object.keys(inputs).map(spelling));
  const inherited = Object.entries(defaults).filter(([key]) => !written.has(spelling(key)));
  return { ...Object.fromEntries(inherited), ...inputs, provider };
}

function warnOfScratchDirectory({ location, step, root }: ActionLoadContext): void {
  const name = step.name ?? step.id;
  const subject = `harness step${name ? ` "${name}"` : ''}${root.name ? ` of workflow "${root.name}"` : ''}`;
  location.warn(
    `${subject} has no explicit working_dir, so its agent works in an empty scratch directory; ` +
      'set working_dir on the step or the workflow',
  );
}
