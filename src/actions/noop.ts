import type { JsonObject } from '../values/json.ts';
import type { Action } from './action.ts';

export const noop: Action = {
  name: 'noop',
  description: 'Succeeds and does nothing: a join, or a step that only carries an approval.',
  inputSchema: { type: 'object', additionalProperties: false },
  replayable: true,
  isPure: true,
  load(inputs, { location }): JsonObject {
    if (Object.keys(inputs).length > 0) location.error('noop does not accept with');
    return inputs;
  },
  run: async () => undefined,
};
