import { type FilledReply, isPlainObject, isToolName, pieces, type WireProtocol } from './model-script.ts';

export const openaiChunk = (delta: object, finish: string | null = null) => ({
  choices: [{ index: 0, delta, finish_reason: finish }],
});

const finishOf = ({ cut, calls }: FilledReply) => (cut ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop');

const usageOf = ({ tokens }: FilledReply) => ({
  prompt_tokens: tokens.prompt,
  completion_tokens: tokens.completion,
  total_tokens: tokens.prompt + tokens.completion,
  prompt_tokens_details: { cached_tokens: tokens.cached },
});

const callsOf = ({ calls }: FilledReply) =>
  calls.map(({ id, name, args }, index) => ({
    index,
    id: id ?? undefined,
    type: 'function',
    function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
  }));

function isObjectText(text: string) {
  try {
    return isPlainObject(JSON.parse(text));
  } catch {
    return false;
  }
}

export const openaiProtocol: WireProtocol = {
  refusal({ messages }) {
    if (!messages.some(({ role }) => role === 'user')) return 'no user query found in messages';
    const owed = new Set<string>();
    for (const message of messages) {
      if (message.role === 'tool') {
        if (!owed.delete(message.tool_call_id)) return `the result ${message.tool_call_id} answers no call`;
        continue;
      }
      if (owed.size > 0) break;
      for (const { id, function: called } of message.tool_calls ?? []) {
        if (!id || id.length > 40 || owed.has(id)) return `the call id "${id}" is invalid`;
        if (!isToolName(called.name)) return `the tool name "${called.name}" is invalid`;
        if (!isObjectText(called.arguments)) return `the arguments of ${id} are not a JSON object`;
        owed.add(id);
      }
    }
    return owed.size > 0 ? `no result for ${[...owed]}` : undefined;
  },

  whole(reply) {
    const calls = reply.calls.length > 0 ? callsOf(reply) : undefined;
    const message = {
      role: 'assistant',
      content: reply.text ?? null,
      reasoning_content: reply.reasoning,
      tool_calls: calls,
    };
    return { choices: [{ index: 0, message, finish_reason: finishOf(reply) }], usage: usageOf(reply) };
  },

  events: (reply, request) => [
    openaiChunk({ role: 'assistant', content: '' }),
    ...pieces(reply.reasoning).map((text) => openaiChunk({ reasoning_content: text })),
    ...pieces(reply.text).map((content) => openaiChunk({ content })),
    ...callsOf(reply).map((call) => openaiChunk({ tool_calls: [call] })),
    openaiChunk({}, finishOf(reply)),
    ...(request?.stream_options?.include_usage ? [{ choices: [], usage: usageOf(reply) }] : []),
    '[DONE]',
  ],
};
