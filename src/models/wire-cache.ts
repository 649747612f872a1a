import type { LanguageModelV3Message } from '@ai-sdk/provider';
import type { Json, JsonObject } from '../values/json.ts';

/** The roles of a model's turn, and the types of the items that the Responses API splits one into. */
const MODEL_ENTRIES: readonly unknown[] = ['assistant', 'model', 'reasoning', 'function_call'];

/** A model's turn with the results and user messages after it. SDK clients convert each segment independently. */
interface Segment {
  readonly turns: readonly LanguageModelV3Message[];
  /** Its entries in a request's list of messages, each after a comma. */
  readonly bytes?: Buffer;
}

interface Abridged {
  /** What the SDK has yet to convert. */
  readonly prompt: LanguageModelV3Message[];
  /** Turns the body that the SDK made of `prompt` into the body of the whole conversation. */
  restore(body: string): Buffer;
}

/**
 * Caches the serialised messages last sent to one model. Without it, converting a long conversation again would take
 * most of the engine's time in each turn.
 */
export class WireCache {
  private sent: readonly Segment[] = [];

  abridge(prompt: readonly LanguageModelV3Message[]): Abridged {
    const [head = [], ...rest] = splitAtModelTurns(prompt);
    // A client may treat the first and last segments specially, so those never come from the cache.
    const segments = rest.map((turns, index): Segment => {
      const earlier = index < rest.length - 1 ? this.sent[index] : undefined;
      return earlier && areSame(earlier.turns, turns, isSameTurn) ? earlier : { turns };
    });
    return {
      prompt: [...head, ...segments.flatMap(({ turns, bytes }) => (bytes ? [] : turns))],
      restore: (body): Buffer => this.restore(JSON.parse(body), segments),
    };
  }

  private restore(body: JsonObject, segments: readonly Segment[]): Buffer {
    const key = ['contents', 'input'].find((name) => name in body) ?? 'messages';
    const { [key]: entries, ...settings } = body;
    const [head = [], ...converted] = splitAtModelTurns(entries as JsonObject[]);
    if (converted.length !== segments.filter(({ bytes }) => !bytes).length) {
      throw new Error('the SDK client merged or dropped turns of the conversation');
    }
    let next = 0;
    const whole = segments.map(({ turns, bytes }) => ({ turns, bytes: bytes ?? bytesOf(converted[next++] ?? []) }));
    this.sent = whole.slice(0, -1);

    const [first = Buffer.alloc(0), ...rest] = [bytesOf(head), ...whole.map(({ bytes }) => bytes)].filter(
      ({ length }) => length > 0,
    );
    // The messages go last in the body, so that each request starts with the bytes of the one before.
    const opening = JSON.stringify({ ...settings, [key]: [] }).slice(0, -2);
    return Buffer.concat([Buffer.from(opening), first.subarray(1), ...rest, Buffer.from(']}')]);
  }
}

function bytesOf(entries: readonly Json[]): Buffer {
  return Buffer.from(entries.map((entry) => `,${JSON.stringify(entry)}`).join(''));
}

/** Splits before each run of model turns, which stays whole because Anthropic's client merges it. */
function splitAtModelTurns<Turn extends { readonly role?: unknown; readonly type?: unknown }>(
  turns: readonly Turn[],
): Turn[][] {
  const groups: Turn[][] = [[]];
  let followsModel = false;
  for (const turn of turns) {
    const isModel = MODEL_ENTRIES.includes(turn.role ?? turn.type);
    if (isModel && !followsModel) groups.push([]);
    groups[groups.length - 1]?.push(turn);
    followsModel = isModel;
  }
  return groups;
}

type Part = Exclude<LanguageModelV3Message['content'], string>[number];

function isSameTurn(a: LanguageModelV3Message, b: LanguageModelV3Message): boolean {
  if (a.role === 'system' || b.role === 'system') return false;
  if (a === b) return true;
  return (
    a.role === b.role && a.providerOptions === b.providerOptions && areSame<Part>(a.content, b.content, isSamePart)
  );
}

/** `OutgoingParts` makes a call's input once, so the same object means the same call. */
function isSamePart(a: Part, b: Part): boolean {
  if (a.type === 'text' && b.type === 'text') return a.text === b.text;
  if (a.type === 'tool-call' && b.type === 'tool-call') return a.toolCallId === b.toolCallId && a.input === b.input;
  if (a.type === 'tool-result' && b.type === 'tool-result') {
    return a.output.type === 'text' && b.output.type === 'text' && a.output.value === b.output.value;
  }
  return a === b;
}

function areSame<T>(a: readonly T[], b: readonly T[], isSame: (a: T, b: T) => boolean): boolean {
  return a.length === b.length && a.every((item, index) => isSame(item, b[index] as T));
}
