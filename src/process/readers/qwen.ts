import { isObject, type JsonObject, objectIn } from '../../values/json.ts';
import { claudeReader } from './claude.ts';
import {
  countIn,
  type EventReader,
  type Listener,
  type ReaderOptions,
  type ReaderResult,
  unavailabilityOf,
} from './reader.ts';

/** Reads `qwen --output-format stream-json`, which is Claude Code's but for its usage and two fields of the result. */
export function qwenReader(listener: Listener, options: ReaderOptions): EventReader {
  const reader = claudeReader(listener, options);
  return {
    ...reader,

    read({ structured_result: structured, error, ...event }): void {
      const errors = [objectIn(error).message ?? []].flat();
      const message = withoutCached(objectIn(event.message));
      reader.read({
        ...withoutCached(event),
        message,
        errors,
        ...(structured !== undefined && { structured_output: structured }),
      });
    },

    conclude(): ReaderResult {
      const conclusion = reader.conclude();
      const { failure = '' } = conclusion;
      if (failure.startsWith('No auth type is selected'))
        return { ...conclusion, unavailable: { reason: 'not-logged-in' } };
      return { ...conclusion, unavailable: unavailabilityOf(Number(/^\[API Error: (\d+)/.exec(failure)?.[1])) };
    },
  };
}

/** Its `input_tokens` include the cached ones, and Claude Code's do not. */
function withoutCached(holder: JsonObject): JsonObject {
  const { usage } = holder;
  if (!isObject(usage)) return holder;
  const fresh = countIn(usage.input_tokens) - countIn(usage.cache_read_input_tokens);
  return { ...holder, usage: { ...usage, input_tokens: fresh } };
}
