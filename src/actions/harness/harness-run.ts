import type { Action } from '../action.ts';
import { findProvider, unknownProvider, writtenCandidates } from './candidates.ts';
import { checkDefinitions } from './definitions.ts';
import { usageSourceOf } from './events.ts';
import { checkDefaults, loadHarness } from './load-harness.ts';
import { defaultsSchema, definitionSchema, inputSchema } from './schemas.ts';

export const harnessRun: Action = {
  name: 'harness.run',
  description: "Gives a prompt to a coding agent's CLI and waits for its reply.",
  inputSchema,
  sections: {
    harness: { schema: defaultsSchema, check: checkDefaults },
    harnesses: { schema: { type: 'object', additionalProperties: definitionSchema }, check: checkDefinitions },
  },
  unresolved: 'fail',
  promptInputs: ['prompt', 'stdin'],
  replayable: true,
  isCodingAgent: true,
  load: loadHarness,
  whyNoAgent: (name, { harnesses }) => (findProvider(name, harnesses) ? undefined : unknownProvider(name, harnesses)),
  usageSources: (inputs, { harnesses }) => writtenCandidates(inputs, harnesses).map(usageSourceOf),
  run: async (inputs, attempt): ReturnType<Action['run']> =>
    (await import('./run-harness.ts')).runHarness(inputs, attempt),
};
