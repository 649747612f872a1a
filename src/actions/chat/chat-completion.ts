import { readLlm } from '../../workflow/llm/block.ts';
import { llmSection } from '../../workflow/llm/check-llm.ts';
import { offeredWorkflows } from '../../workflow/llm/tool-list.ts';
import type { Action, ActionResult } from '../action.ts';
import { chatSchema, loadChat } from './load-chat.ts';

export const chatCompletion: Action = {
  name: 'chat.completion',
  description: 'Asks a language model, which may call workflows as tools, and prints its reply.',
  inputSchema: chatSchema,
  sections: { llm: llmSection },
  unresolved: 'fail',
  promptInputs: ['prompt', 'messages', 'system'],
  // Tools have effects, and the part of a reply that has been streamed cannot be taken back.
  replayable: (inputs, hasPrinted): boolean => offeredWorkflows(readLlm(inputs)).length === 0 && !hasPrinted,
  load: loadChat,
  calledWorkflows: (inputs): string[] => offeredWorkflows(readLlm(inputs)).map(({ name }) => name),
  run: async (inputs, attempt): Promise<ActionResult> => (await import('./run-chat.ts')).runChat(inputs, attempt),
};
