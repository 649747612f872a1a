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
  // Tools have effects, and a file that the reply is appended to would keep the part that was cut off.
  replayable: (inputs, { stdout }): boolean => offeredWorkflows(readLlm(inputs)).length === 0 && !stdout.path,
  load: loadChat,
  spenders: () => [{ name: "a chat step's model", reports: 'tokens' }],
  calledWorkflows: (inputs): string[] => offeredWorkflows(readLlm(inputs)).map(({ name }) => name),
  async run(inputs, attempt): Promise<ActionResult> {
    const { runChat } = await import('./run-chat.ts');
    return runChat(inputs, attempt);
  },
};
