import type { EventReader, ReaderResult } from './reader.ts';

const KEPT_BYTES = 16 * 1024;
/** Aider prints this line after every model reply, so what follows the last one is Aider's own output. */
const USAGE_LINE = /^Tokens: .+ sent, .+ received\./m;
const MODEL_ERROR = /^litellm\.(\w+(?:Error|Timeout)|Timeout):.*/gm;

/** Reads the end of Aider's plain output. It has no events, and exits with 0 when its model has failed. */
export function aiderReader(): EventReader {
  let tail = Buffer.alloc(0);

  return {
    recognises: (): boolean => false,
    read(): void {},

    readText(bytes): void {
      tail = Buffer.concat([tail, bytes.subarray(-KEPT_BYTES)]).subarray(-KEPT_BYTES);
    },

    isFinished: (): boolean => false,

    conclude(): ReaderResult {
      const afterLastReply = tail.toString().split(USAGE_LINE).at(-1) ?? '';
      const [failure, kind] = [...afterLastReply.matchAll(MODEL_ERROR)].at(-1) ?? [];
      if (kind === 'AuthenticationError') return { failure, unavailable: { reason: 'not-logged-in' } };
      return { failure, unavailable: kind === 'RateLimitError' ? { reason: 'usage-limit' } : undefined };
    },
  };
}
