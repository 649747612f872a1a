import { isDeepStrictEqual } from 'node:util';
import type {
  LanguageModelV3FunctionTool,
  LanguageModelV3ReasoningPart,
  LanguageModelV3TextPart,
  LanguageModelV3ToolCallPart,
  SharedV3ProviderOptions,
} from '@ai-sdk/provider';
import { decodeArguments } from '../director/tool-arguments.ts';
import type { AssistantMessage, Message, Thought, Tool, ToolCall } from '../director/transcript.ts';
import { isObject, type Json } from '../values/json.ts';
import { chatToolName, MAX_TOOL_NAME } from '../workflow/llm/tool-list.ts';
import type { Endpoint } from './endpoint.ts';

interface AssistantParts {
  readonly thoughts: readonly LanguageModelV3ReasoningPart[];
  readonly text: readonly LanguageModelV3TextPart[];
  /** In the order of the message's calls. An id that this provider would refuse is empty. */
  readonly calls: readonly LanguageModelV3ToolCallPart[];
  readonly providerOptions?: SharedV3ProviderOptions;
}

/** Masks messages and tools and converts them to one model's SDK format, caching each by identity. */
export class OutgoingParts {
  private readonly texts = new WeakMap<Message, string>();
  private readonly assistants = new WeakMap<AssistantMessage, AssistantParts>();
  private readonly tools = new WeakMap<Tool, LanguageModelV3FunctionTool>();

  constructor(
    private readonly endpoint: Endpoint,
    private readonly mask: (text: string) => string,
  ) {}

  /** Masks secrets and replaces lone surrogates, which providers reject. */
  clean(text: string): string {
    return this.mask(text).replace(/\p{Surrogate}/gu, '\uFFFD');
  }

  textOf(message: Message): string {
    return remember(this.texts, message, () => this.clean(message.text));
  }

  assistant(message: AssistantMessage): AssistantParts {
    return remember(this.assistants, message, () => {
      const isOwn = message.provider === this.endpoint.provider && message.model === this.endpoint.choice.name;
      const providerOptions = isOwn && message.phase ? { openai: { phase: message.phase } } : undefined;
      return {
        thoughts: isOwn ? (message.thoughts ?? []).flatMap((thought) => this.thought(thought)) : [],
        text: message.text.trim() === '' ? [] : [{ type: 'text', text: this.clean(message.text), providerOptions }],
        calls: message.calls.map((call) => this.call(call, isOwn)),
        providerOptions: isOwn ? this.details(message) : undefined,
      };
    });
  }

  tool(tool: Tool): LanguageModelV3FunctionTool {
    return remember(this.tools, tool, () => ({
      type: 'function',
      name: tool.name,
      description: this.clean(tool.description),
      inputSchema: this.cleanStrings(tool.parameters),
    }));
  }

  /** Cleans only the string values of a setting or schema, and leaves its keys and numbers alone. */
  cleanStrings<T>(value: T): T {
    const clean = (_key: string, member: unknown): unknown =>
      typeof member === 'string' ? this.clean(member) : member;
    return JSON.parse(JSON.stringify(value, clean));
  }

  private thought({ text, signature, redacted, id, encrypted }: Thought): LanguageModelV3ReasoningPart[] {
    const cleaned = this.clean(text);
    if (signature !== undefined && cleaned !== text) return [];
    const providerOptions: SharedV3ProviderOptions = encrypted
      ? { openai: { itemId: id, reasoningEncryptedContent: encrypted } }
      : { anthropic: { signature, redactedData: redacted } };
    return [{ type: 'reasoning', text: cleaned, providerOptions }];
  }

  /** The signed reasoning details to send back, less any whose signature masking would invalidate. */
  private details({ details = [] }: AssistantMessage): SharedV3ProviderOptions | undefined {
    const intact = details.filter((detail) => isDeepStrictEqual(this.cleanData(detail), detail));
    return intact.length > 0 ? { openaiCompatible: { reasoning_details: intact } } : undefined;
  }

  private call(call: ToolCall, isOwn: boolean): LanguageModelV3ToolCallPart {
    // Providers refuse a history with arguments that are not an object, or a name that no tool could have.
    const decoded = decodeArguments(call.arguments);
    const id = this.clean(call.id);
    return {
      type: 'tool-call',
      toolCallId: isPortableId(id) || (isOwn && id === call.id) ? id : '',
      toolName: chatToolName(this.clean(call.name)).slice(0, MAX_TOOL_NAME) || 'unnamed',
      input: 'value' in decoded ? this.cleanData(decoded.value) : {},
      providerOptions: isOwn && call.signature ? { google: { thoughtSignature: call.signature } } : undefined,
    };
  }

  private cleanData(value: Json): Json {
    if (Array.isArray(value)) return value.map((item) => this.cleanData(item));
    if (isObject(value)) {
      return Object.fromEntries(
        Object.entries(value).map(([key, member]) => [this.clean(key), this.cleanData(member)]),
      );
    }
    const cleaned = this.clean(String(value));
    return cleaned === String(value) ? value : cleaned;
  }
}

function remember<Key extends object, Value>(cache: WeakMap<Key, Value>, key: Key, make: () => Value): Value {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}

/** The ids that every provider accepts: Anthropic limits the characters, and OpenAI the length. */
function isPortableId(id: string): boolean {
  return /^[\w-]{1,40}$/.test(id);
}

/** Reserves `wanted` as a call id, or a generated one if it is empty or taken. Deterministic, for prompt caching. */
export function claimId(wanted: string, taken: Set<string>): string {
  let id = wanted;
  for (let count = taken.size + 1; id === '' || taken.has(id); count += 1) id = `call_${count}`;
  taken.add(id);
  return id;
}
