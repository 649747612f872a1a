import type { AssistantMessage, Message, Tool } from '../director/transcript.ts';
import type { Clock } from '../process/clock.ts';
import type { Reported } from '../run/spend.ts';
import type { Variables } from '../values/scope.ts';
import type { Thinking, WebSearch } from '../workflow/llm/block.ts';
import type { HttpPost } from './post.ts';

/** `source` is `provider/model`. */
export interface ModelMeter {
  /** Called before every request. If it throws, the request is refused and no other model is tried. */
  admit(source: string): Promise<void>;
  record(source: string, used: Reported): void;
}

/** What model calls need from their run. */
export interface ModelContext {
  /** An opaque id that stays the same for as long as the conversation goes on. Some providers route by it. */
  readonly conversation: string;
  /** The run's own variables: the only place in which a key is looked for. */
  readonly variables: Variables;
  /** Hides the run's secrets in everything that is sent. It must give the same result each time. */
  mask(text: string): string;
  /** Called with a log line for each retry and each change of model. */
  report?(line: string): void;
  readonly meter?: ModelMeter;
  readonly clock?: Clock;
  readonly post?: HttpPost;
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

export interface ModelReply {
  readonly message: AssistantMessage;
  /** Why the reply was cut short, if it was. Its calls may then lack arguments even if they parse, so run none. */
  readonly cutOff?: string;
}
