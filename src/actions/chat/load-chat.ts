import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import type { ActionLoadContext } from '../../workflow/action-spec.ts';
import { type LlmBlock, normaliseLlm, readLlm } from '../../workflow/llm/block.ts';
import { checkLlm, requireModel } from '../../workflow/llm/check-llm.ts';
import { checkShape } from '../../workflow/llm/check-shape.ts';
import { llmProperties, llmSchema } from '../../workflow/llm/schema.ts';
import { offeredWorkflows } from '../../workflow/llm/tool-list.ts';
import type { SourceLocation } from '../../workflow/problem.ts';

/** The tool through which a model gives an answer that has to fit `output_schema`. */
export const RESPOND = 'respond';

export const chatSchema: JsonObject = {
  type: 'object',
  properties: {
    prompt: { type: 'string', description: 'One user message. It wins over messages.' },
    messages: {
      type: 'array',
      minItems: 1,
      items: {
        type: 'object',
        properties: {
          role: { type: 'string', enum: ['system', 'user', 'assistant', 'tool'] },
          content: { type: 'string' },
        },
        required: ['role', 'content'],
        additionalProperties: false,
      },
    },
    ...llmProperties,
  },
  additionalProperties: false,
};

/** A step that sets no field of the `llm` block inherits the workflow's, and one that sets any inherits nothing. */
export function loadChat(written: JsonObject, { location, step, root }: ActionLoadContext): JsonObject {
  const inputs = normaliseLlm(written);
  // A prompt wins, so references in the messages beside it must not fail the step.
  if (inputs.prompt) delete inputs.messages;
  else if (inputs.messages === undefined) location.error('chat.completion requires with.prompt or with.messages');
  if (!checkLlm(inputs, location, { schema: chatSchema, isAgentRoot: false })) return inputs;

  const setsLlm = Object.keys(llmFields(inputs)).length > 0;
  if (!setsLlm && root.llm && !checkShape(root.llm, llmSchema, silentLocation, 'llm')) return inputs;
  const loaded = setsLlm ? inputs : { ...llmFields(normaliseLlm(root.llm)), ...inputs };
  const llm = readLlm(loaded);
  if (Object.keys(llmFields(loaded)).length > 0) requireModel(llm, location);
  if (isObject(step.output_schema)) for (const fault of schemaFaults(step.output_schema, llm)) location.error(fault);
  return loaded;
}

/** What is wrong with the root block is reported there, and not again for each step that inherits it. */
const silentLocation: SourceLocation = {
  path: '',
  at: (): SourceLocation => silentLocation,
  error(): undefined {},
  unknownKey(): void {},
  warn(): void {},
};

function llmFields(block: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(block).filter(([key]) => Object.hasOwn(llmProperties, key)));
}

function schemaFaults(schema: JsonObject, llm: LlmBlock): string[] {
  const listed = Object.keys(isObject(schema.properties) ? schema.properties : {});
  const required: Json[] = Array.isArray(schema.required) ? schema.required : [];
  const faults = [
    schema.type !== 'object' && 'must have type: object',
    listed.length === 0 && 'must list at least one name under properties',
    ...required.map(
      (name) => !listed.includes(String(name)) && `has the required name "${name}", which is not among its properties`,
    ),
    llm.web_search?.enabled && 'cannot be used with web_search',
    offeredWorkflows(llm).some(({ name }) => name === RESPOND) &&
      `reserves the tool name "${RESPOND}": rename that workflow`,
  ];
  return faults.flatMap((fault) => (fault ? `output_schema of a chat step ${fault}` : []));
}
