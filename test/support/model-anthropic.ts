import { randomUUID } from 'node:crypto';
import { type Body, type FilledReply, isPlainObject, isToolName, pieces, type WireProtocol } from './model-script.ts';

const stopOf = ({ cut, calls }: FilledReply) => (cut ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn');

const usageOf = ({ tokens }: FilledReply) => ({
  input_tokens: tokens.prompt - tokens.cached,
  cache_read_input_tokens: tokens.cached,
  output_tokens: tokens.completion,
});

const blocksOf = ({ reasoning, text, calls }: FilledReply): Body[] => [
  ...(reasoning ? [{ type: 'thinking', thinking: reasoning, signature: `signed:${reasoning}` }] : []),
  ...(text ? [{ type: 'text', text }] : []),
  ...calls.map(({ id, name, args }) => ({ type: 'tool_use', id: id ?? '', name, input: args })),
];

/** A block as a stream opens it, and the deltas that fill it. */
function streamed(block: Body): [object, object[]] {
  if (block.type === 'text')
    return [{ ...block, text: '' }, pieces(block.text).map((text) => ({ type: 'text_delta', text }))];
  if (block.type === 'tool_use') {
    return [{ ...block, input: {} }, [{ type: 'input_json_delta', partial_json: JSON.stringify(block.input) }]];
  }
  const deltas = [
    { type: 'thinking_delta', thinking: block.thinking },
    { type: 'signature_delta', signature: block.signature },
  ];
  return [{ type: 'thinking', thinking: '' }, deltas];
}

function blockRefusal(block: Body, seen: Set<string>) {
  if (block.type === 'text' && block.text.trim() === '') return 'a text block is blank';
  if (block.type === 'thinking' && block.signature !== `signed:${block.thinking}`)
    return 'a thinking block was changed';
  if (block.type !== 'tool_use') return undefined;
  if (!/^[\w-]+$/.test(block.id) || seen.has(block.id)) return `the call id "${block.id}" is invalid or repeated`;
  seen.add(block.id);
  if (!isToolName(block.name)) return `the tool name "${block.name}" is invalid`;
  return isPlainObject(block.input) ? undefined : `the input of ${block.id} is not an object`;
}

export const anthropicProtocol: WireProtocol = {
  refusal({ messages, system = [], tools = [], thinking, max_tokens }) {
    if (messages[0]?.role !== 'user') return "the first message is not the user's";
    if (!(max_tokens > (thinking?.budget_tokens ?? 0))) return 'max_tokens does not exceed the thinking budget';
    const marks = [...tools, ...system, ...messages.flatMap((message: Body) => message.content)].filter(
      (one) => one.cache_control,
    );
    if (marks.length > 4) return 'more than 4 cache breakpoints';
    const seen = new Set<string>();
    let owed = new Set<string>();
    for (const { content } of messages) {
      if (content.length === 0) return 'a message is empty';
      if (typeof content === 'string') continue;
      for (const block of content) {
        if (block.type !== 'tool_result' && owed.size > 0) return `no result for ${[...owed]}`;
        if (block.type === 'tool_result' && !owed.delete(block.tool_use_id))
          return `the result ${block.tool_use_id} answers no call`;
        const refusal = blockRefusal(block, seen);
        if (refusal) return refusal;
      }
      if (owed.size > 0) break;
      owed = new Set(content.filter((block: Body) => block.type === 'tool_use').map((block: Body) => block.id));
    }
    return owed.size > 0 ? `no result for ${[...owed]}` : undefined;
  },

  whole: (reply) => ({
    type: 'message',
    role: 'assistant',
    content: blocksOf(reply),
    stop_reason: stopOf(reply),
    usage: usageOf(reply),
  }),

  events: (reply) => [
    {
      type: 'message_start',
      message: {
        id: `msg_${randomUUID()}`,
        role: 'assistant',
        model: 'claude-sonnet-4-5',
        content: [],
        usage: { ...usageOf(reply), output_tokens: 0 },
      },
    },
    ...blocksOf(reply).flatMap((block, index) => {
      const [opened, deltas] = streamed(block);
      return [
        { type: 'content_block_start', index, content_block: opened },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ];
    }),
    { type: 'message_delta', delta: { stop_reason: stopOf(reply) }, usage: { output_tokens: reply.tokens.completion } },
    { type: 'message_stop' },
  ],
};
