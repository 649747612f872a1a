// OpenAI's Responses protocol, as far as Codex uses it.
import type { FilledReply, WireProtocol } from './model-script.ts';

const itemsOf = ({ text, calls }: FilledReply) => [
  ...(text ? [{ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }] : []),
  ...calls.map(({ id, name, args }) => ({ type: 'function_call', call_id: id, name, arguments: JSON.stringify(args) })),
];

const responseOf = (reply: FilledReply) => ({
  id: 'response',
  output: itemsOf(reply),
  usage: {
    input_tokens: reply.tokens.prompt,
    input_tokens_details: { cached_tokens: reply.tokens.cached },
    output_tokens: reply.tokens.completion,
    output_tokens_details: { reasoning_tokens: 0 },
    total_tokens: reply.tokens.prompt + reply.tokens.completion,
  },
});

export const responsesProtocol: WireProtocol = {
  refusal: ({ input }) => (input?.length > 0 ? undefined : 'input is empty'),
  whole: responseOf,
  events: (reply) => [
    { type: 'response.created', response: { id: 'response' } },
    ...itemsOf(reply).map((item) => ({ type: 'response.output_item.done', item })),
    { type: 'response.completed', response: responseOf(reply) },
  ],
};
