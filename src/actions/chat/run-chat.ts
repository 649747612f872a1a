import type { Message } from '../../director/transcript.ts';
import { ModelChain, ModelsExhausted } from '../../models/model-chain.ts';
import type { ModelContext } from '../../models/request.ts';
import { Failure, StoreFailure } from '../../values/failure.ts';
import type { JsonObject } from '../../values/json.ts';
import { modelChoices, readLlm, toolIterations } from '../../workflow/llm/block.ts';
import { type ActionResult, type Attempt, FailureWithMemory } from '../action.ts';
import { type Chat, type ChatOutcome, converse } from './converse.ts';
import { conversationOf, type FailedChatMemory, newMemory } from './history.ts';
import { RESPOND } from './load-chat.ts';
import { type ChatInputs, openingOf } from './opening.ts';
import { answerFormat } from './structured.ts';
import { openToolbox } from './toolbox.ts';

const DEFAULT_MAX_REQUESTS = 10;

export async function runChat(inputs: JsonObject, attempt: Attempt): Promise<ActionResult> {
  const llm = readLlm(inputs);
  if (llm.model === undefined) {
    throw new Failure(
      'llm configuration is required for chat step: set provider and model in with, or under the root key llm',
    );
  }
  const choices = modelChoices(llm);
  const toolbox = await openToolbox(llm, attempt);
  const format = attempt.step.output.schema && answerFormat(attempt.step.output.schema);
  if (format && toolbox.tools.some(({ name }) => name === RESPOND)) {
    throw new Failure(`output_schema reserves the tool name "${RESPOND}": rename that workflow`);
  }
  const tools = format ? [...toolbox.tools, format.tool] : toolbox.tools;
  // What is streamed cannot be taken back when another model has to start over.
  const streams = llm.stream !== false && tools.length === 0 && choices.length === 1;

  const opening = openingOf(inputs as ChatInputs, attempt);
  const history = await conversationOf(opening.inherited, () => attempt.memories.stored());
  const request: Chat['request'] = {
    system: [opening.system, format?.instruction].filter(Boolean).join('\n\n'),
    messages: [...history, ...opening.messages],
    tools,
    toolChoice: format ? 'required' : 'auto',
    thinking: llm.thinking,
    webSearch: llm.web_search,
    onText: streams ? (text): void => attempt.stdout(text) : undefined,
  };
  const transcript: Message[] = [];
  const chat = {
    request,
    toolbox,
    format,
    maxRequests: toolIterations(llm, DEFAULT_MAX_REQUESTS),
    attempt,
    transcript,
  };
  const chain = new ModelChain(choices, contextOf(attempt, opening.conversation));
  const { toolMessages, answer } = await answerOf(chain, chat).catch((error: unknown) => {
    if (!(error instanceof Failure) || error instanceof StoreFailure) throw error;
    const memory: FailedChatMemory = {
      ...newMemory(opening, [...opening.messages, ...transcript]),
      kind: 'failed-chat',
    };
    throw new FailureWithMemory(error.message, memory);
  });

  attempt.stdout(streams ? '\n' : `${answer.text}\n`);
  return { memory: newMemory(opening, [...opening.messages, ...toolMessages, answer]) };
}

async function answerOf(chain: ModelChain, chat: Chat): Promise<ChatOutcome> {
  try {
    return await chain.withModel((model) => converse(model, chat));
  } catch (error) {
    if (chat.attempt.signal.aborted) throw new Failure('chat.completion was stopped');
    if (chat.format && error instanceof ModelsExhausted)
      throw new Failure(`no answer for output_schema: ${error.message}`);
    throw error;
  }
}

function contextOf(attempt: Attempt, conversation: string): ModelContext {
  return {
    conversation,
    variables: attempt.scope.variables,
    meter: attempt.meter.models,
    mask: (text): string => attempt.mask(text),
    report: (line): void => attempt.stderr(`${line}\n`),
  };
}
