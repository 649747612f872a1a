import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { checkKeys, type SourceLocation } from '../../workflow/problem.ts';
import { ACP_PROVIDER, checkAcpDefinition } from './acp.ts';
import { checkExtension, extendedProvider } from './extends.ts';
import type { AgentProvider } from './provider.ts';
import { definitionSchema } from './schemas.ts';

/** Checks the root key `harnesses`. */
export function checkDefinitions(value: Json, location: SourceLocation): void {
  if (value === null) return;
  if (!isObject(value)) {
    location.error('harnesses must be an object that maps names to definitions');
    return;
  }
  for (const [name, definition] of Object.entries(value)) {
    if (name.trim() === '') location.at(name).error('harness name is required');
    if (isObject(definition)) checkDefinition(definition, location.at(name));
    else if (definition !== null) location.at(name).error('harness definition must be an object or null');
  }
}

export function providerFrom(definition: JsonObject): AgentProvider {
  const extended = extendedProvider(definition);
  if (extended) return extended;
  const { binary, prefix_args: prefix, prompt_mode: mode, prompt_flag: flag, option_flags: options } = definition;
  return {
    binary: String(binary).trim(),
    prefix: Array.isArray(prefix) ? prefix.map(String) : [],
    ...(mode === 'flag' && { promptFlag: String(flag) }),
    ...(mode === 'stdin' && { readsPrompt: [], readsPromptOnly: true }),
    ...(definition.prompt_position === 'after_flags' && { promptPosition: 'after_flags' }),
    ...(definition.protocol === 'acp' && ACP_PROVIDER),
    custom: {
      dashes: definition.flag_style === 'single_dash' ? '-' : '--',
      optionFlags: new Map(
        Object.entries(isObject(options) ? options : {}).map(([key, token]) => [key, String(token)]),
      ),
    },
  };
}

function checkDefinition(definition: JsonObject, location: SourceLocation): void {
  if (!checkAcpDefinition(definition, location)) return;
  const { properties } = definitionSchema;
  checkKeys(definition, properties, location, (key) => `unknown harness definition key "${key}"`);
  for (const key of ['protocol', 'transport', 'prompt_mode', 'prompt_position', 'flag_style'] as const) {
    const choices = properties[key].enum;
    if (definition[key] == null || choices.some((choice) => choice === definition[key])) continue;
    location.at(key).error(`${key} must be one of: ${choices.join(', ')}`);
  }
  const { binary, prefix_args: prefix, prompt_mode: mode, prompt_flag: flag, option_flags: options } = definition;
  checkExtension(definition, location);
  if (!isText(binary ?? definition.extends))
    location.at('binary').error('binary is required: the name or path of the program');
  if (prefix != null && !(Array.isArray(prefix) && prefix.every((arg) => typeof arg !== 'object'))) {
    location.at('prefix_args').error('prefix_args must be an array of strings');
  }
  if (mode === 'flag' && !isText(flag))
    location.at('prompt_flag').error('prompt_flag is required when prompt_mode is flag');
  if (mode !== 'flag' && flag) location.at('prompt_flag').error('prompt_flag is only valid when prompt_mode is flag');
  if (options != null && !(isObject(options) && Object.values(options).every(isText))) {
    location.at('option_flags').error('option_flags must be an object that maps keys to flags, such as {depth: -d}');
  }
}

function isText(value: Json | undefined): boolean {
  return typeof value === 'string' && value.trim() !== '';
}
