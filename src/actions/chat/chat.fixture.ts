import { expect } from 'vitest';
import type { ScriptEntry } from '../../../test/support/model-script.ts';
import { serve } from '../../models/models.fixture.ts';
import type { Json, JsonObject } from '../../values/json.ts';
import type { Attempt } from '../action.ts';
import { loadAction, testAttempt } from '../attempt.fixture.ts';
import { chatCompletion } from './chat-completion.ts';

interface StepOptions extends Partial<Attempt> {
  schema?: JsonObject;
  after?: Json[];
  own?: Json;
}

/** A run whose chat steps share one scripted model and one journal. */
export async function chatRun(script: ScriptEntry[] | ScriptEntry) {
  const server = await serve(script);
  const journal: Json[] = [];

  function start(written: JsonObject, { schema, after = [], own, ...overrides }: StepOptions = {}) {
    const llm = { provider: 'local', model: 'small', base_url: server.url };
    const { errors, loaded } = loadAction(
      chatCompletion,
      { ...llm, ...written },
      schema ? { output_schema: schema } : {},
    );
    expect(errors).toEqual([]);
    const attempt = testAttempt({
      step: { name: 'ask', output: { declared: [], schema } },
      memories: { own, inherited: after, stored: async () => journal },
      ...overrides,
    });
    const done = chatCompletion.run(loaded, attempt).then((result) => {
      journal.push(JSON.parse(JSON.stringify(result.memory)));
      return { memory: journal.at(-1), out: attempt.out(), err: attempt.err() };
    });
    return { attempt, done };
  }

  /** The messages of a request, as `role: content`. */
  const said = (index: number) =>
    server.requests.at(index).body.messages.map(({ role, content }) => `${role}: ${content}`);
  return {
    ...server,
    journal,
    start,
    said,
    step: (written: JsonObject, options?: StepOptions) => start(written, options).done,
  };
}

export const twoModels = [
  { provider: 'local', name: 'first' },
  { provider: 'local', name: 'second' },
];
