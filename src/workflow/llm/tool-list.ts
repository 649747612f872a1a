import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { hasReference } from '../../values/references.ts';
import type { SourceLocation } from '../problem.ts';
import type { LlmBlock } from './block.ts';

export const MAX_TOOL_NAME = 64;
const DEFAULT_MAX_TOOLS = 64;

/** The name of the tool for a workflow that a chat step offers. */
export function chatToolName(workflow: string): string {
  return workflow.replace(/[^\w-]/gu, '_');
}

/** The workflows that a block offers, under either key. */
export function offeredWorkflows(llm: LlmBlock): readonly { readonly name: string; readonly params?: JsonObject }[] {
  return llm.dags?.length ? llm.dags : (llm.tools ?? []).map((name) => ({ name }));
}

/** Whether a `params` value leaves the param to the model. */
export function isFromModel(value: Json): value is JsonObject {
  return isObject(value) && Object.hasOwn(value, 'from_ai');
}

export function describeBadToolNames(names: readonly string[]): string | undefined {
  const long = names.find((name) => name.length > MAX_TOOL_NAME);
  if (long) return `tool name "${long}" is longer than ${MAX_TOOL_NAME} characters: give the workflow a shorter name`;
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  return repeated && `duplicate tool name "${repeated}": two workflows come out as the same tool`;
}

export function checkToolList(llm: LlmBlock, location: SourceLocation): void {
  if (llm.tools && llm.dags) location.at('tools').error('tools and dags cannot be used together: keep dags');
  else if (llm.tools) location.at('tools').warn('tools is deprecated; use dags', 'old-spelling');

  const offered = offeredWorkflows(llm);
  const limit = llm.max_tools ?? DEFAULT_MAX_TOOLS;
  if (offered.length > limit) {
    location
      .at(llm.dags ? 'dags' : 'tools')
      .error(`${offered.length} tools exceed max_tools (${limit}): offer fewer, or raise it`);
    return;
  }
  const workflows = llm.dags ?? [];
  const fault = describeBadToolNames(workflows.flatMap(({ name }) => (hasReference(name) ? [] : chatToolName(name))));
  if (fault) location.at('dags').error(fault);
  workflows.forEach(({ params }, index) => {
    for (const [key, value] of Object.entries(params ?? {})) {
      if (isFromModel(value) && !isWellFormed(value)) {
        location.at('dags', index, 'params', key).error('write {from_ai: true} or {from_ai: {description: <text>}}');
      }
    }
  });
}

function isWellFormed({ from_ai: choice, ...others }: JsonObject): boolean {
  const isDescribed =
    isObject(choice) &&
    Object.entries(choice).every(([key, text]) => key === 'description' && typeof text === 'string');
  return Object.keys(others).length === 0 && (choice === true || isDescribed);
}
