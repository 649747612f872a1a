import { isObject, type Json, type JsonObject } from '../values/json.ts';
import { defineAction } from './define-action.ts';
import { refuse, required } from './inputs.ts';

export const outputsWrite = defineAction({
  name: 'outputs.write',
  description: 'Publishes values as outputs of the step and of the run.',
  inputs: {
    values: required({
      schema: { description: 'The outputs, by name.', type: 'object', minProperties: 1 },
      read: readValues,
    }),
  },
  replayable: true,
  isPure: true,
  unresolved: 'fail',
  outputNames: ({ values }) => (isObject(values) ? Object.keys(values) : []),
  run: async ({ values }) => ({ outputs: values, exportsOutputs: true }),
});

function readValues(values: Json): JsonObject {
  if (!isObject(values)) refuse('must be an object');
  const names = Object.keys(values);
  if (names.length === 0) refuse('must not be empty');
  if (names.some((name) => name.trim() === '')) refuse('contains an empty key');
  return values;
}
