import { objectIn } from '../../values/json.ts';
import { claudeReader } from './claude.ts';
import { type EventReader, type Listener, type ReaderOptions, type ReaderResult, unavailabilityOf } from './reader.ts';

/** Reads `qwen --output-format stream-json`, which is Claude Code's but for two fields of the result. */
export function qwenReader(listener: Listener, options: ReaderOptions): EventReader {
  const reader = claudeReader(listener, options);
  return {
    ...reader,

    read({ structured_result: structured, error, ...event }): void {
      const errors = [objectIn(error).message ?? []].flat();
      reader.read({ ...event, errors, ...(structured !== undefined && { structured_output: structured }) });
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
