import type { AssistantMessage, Message, Tool } from '../agent/transcript.ts';
import type { Reported } from '../run/spend.ts';
import type { Variables } from '../values/scope.ts';
import type { Thinking, WebSearch } from '../workflow/llm/block.ts';
import type { Clock } from './clock.ts';
import type { Post } from './post.ts';

/** `source` is `provider/model`. */
export interface ModelMeter {
  /** Comes before every request. It throws to refuse it, and no other model is tried. */
  admit(source: string): Promise<void>;
  record(source: string, used: Reported): void;
}

/** What a run lends to its model calls. */
export interface ModelContext {
  /** The run's own variables: the only place in which a key is looked for. */
  readonly variables: Variables;
  /** Hides the run's secrets in everything that is sent. It must give the same result each time. */
  mask(text: string): string;
  /** Hears of each retry and each change of model. */
  report?(line: string): void;
  readonly meter?: ModelMeter;
  readonly clock?: Clock;
  readonly post?: Post;
}

export interface ModelRequest {
  readonly system?: string;
  /** A message is masked and converted once for each model, so pass the same objects from turn to turn. */
  readonly messages: readonly Message[];
  readonly tools?: readonly Tool[];
  readonly toolChoice?: 'auto' | 'required';
  readonly thinking?: Thinking;
  readonly webSearch?: WebSearch;
  /** Makes the request a stream, and receives its text. */
  readonly onText?: (text: string) => void;
}

export interface Reply {
  readonly message: AssistantMessage;
  /** Why the reply stopped short, if it did. Its calls may then lack arguments even if they decode: run none. */
  readonly cutOff?: string;
}
