import type { Endpoint } from './endpoint.ts';
import type { Generated } from './reply.ts';
import type { ModelRequest } from './request.ts';

export const REASONING_GAP = '\n\n';

/** Z.ai's reasoning goes ahead of its answer, unless the answer has to be data. */
export function isReasoningShown({ provider }: Endpoint, { thinking, toolChoice }: ModelRequest): boolean {
  return provider === 'zai' && thinking?.enabled === true && toolChoice !== 'required';
}

export function withReasoningAhead(generated: Generated): Generated {
  const { content } = generated;
  if (content.some((part) => part.type === 'tool-call')) return generated;
  const gap = content.some((part) => part.type === 'text' && part.text !== '') ? REASONING_GAP : '';
  return {
    ...generated,
    content: content.map((part) => (part.type === 'reasoning' ? { type: 'text', text: part.text + gap } : part)),
  };
}
