// OpenAI's Responses protocol. A test holds its replies to the types of OpenAI's own SDK.
import { type FilledReply, isToolName, pieces, type WireProtocol } from './model-script.ts';

const itemsOf = ({ reasoning, text, calls }: FilledReply) => [
  ...(reasoning ? [{ type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: btoa(reasoning) }] : []),
  ...(text
    ? [
        {
          type: 'message',
          id: 'msg_1',
          role: 'assistant',
          status: 'completed',
          phase: calls.length > 0 ? 'commentary' : 'final_answer',
          content: [{ type: 'output_text', text, annotations: [] }],
        },
      ]
    : []),
  ...calls.map(({ id, name, args }, index) => ({
    type: 'function_call',
    id: `fc_${id ?? index}`,
    status: 'completed',
    call_id: id ?? '',
    name,
    arguments: typeof args === 'string' ? args : JSON.stringify(args),
  })),
];

const opened = {
  id: 'response',
  object: 'response',
  created_at: 1,
  model: 'scripted',
  status: 'in_progress',
  output: [],
  output_text: '',
  error: null,
  incomplete_details: null,
  instructions: null,
  metadata: null,
  parallel_tool_calls: true,
  temperature: null,
  top_p: null,
  tool_choice: 'auto',
  tools: [],
};

const responseOf = (reply: FilledReply) => ({
  ...opened,
  status: reply.cut ? 'incomplete' : 'completed',
  incomplete_details: reply.cut ? { reason: 'max_output_tokens' } : null,
  output: itemsOf(reply),
  usage: {
    input_tokens: reply.tokens.prompt,
    input_tokens_details: { cached_tokens: reply.tokens.cached, cache_write_tokens: 0 },
    output_tokens: reply.tokens.completion,
    output_tokens_details: { reasoning_tokens: 0 },
    total_tokens: reply.tokens.prompt + reply.tokens.completion,
  },
});

const itemEvents = (item, output_index: number) => [
  { type: 'response.output_item.added', output_index, item: item.content ? { ...item, content: [] } : item },
  ...pieces(item.content?.[0].text).map((delta) => ({
    type: 'response.output_text.delta',
    item_id: item.id,
    output_index,
    content_index: 0,
    delta,
    logprobs: [],
  })),
  { type: 'response.output_item.done', output_index, item },
];

export const responsesProtocol: WireProtocol = {
  refusal({ input, store }) {
    if (!(input?.length > 0)) return 'input is empty';
    const owed = new Set<string>();
    for (const { type, id, call_id, name, encrypted_content } of input) {
      const needsStore = type === 'item_reference' || (type === 'reasoning' && !encrypted_content);
      if (needsStore && store === false) return `item ${id} not found: items are not persisted when store is false`;
      if (type === 'function_call_output' && !owed.delete(call_id)) return `the result ${call_id} answers no call`;
      if (type !== 'function_call') continue;
      if (!call_id || call_id.length > 64 || owed.has(call_id)) return `the call id "${call_id}" is invalid`;
      if (!isToolName(name)) return `the tool name "${name}" is invalid`;
      owed.add(call_id);
    }
    return owed.size > 0 ? `no result for ${[...owed]}` : undefined;
  },
  whole: responseOf,
  events: (reply) =>
    [
      { type: 'response.created', response: opened },
      ...itemsOf(reply).flatMap(itemEvents),
      { type: reply.cut ? 'response.incomplete' : 'response.completed', response: responseOf(reply) },
    ].map((event, sequence_number) => ({ ...event, sequence_number })),
};
