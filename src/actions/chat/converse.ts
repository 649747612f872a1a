import { type AssistantMessage, addUsage, type Message } from '../../director/transcript.ts';
import { ModelError } from '../../models/errors.ts';
import type { ModelClient } from '../../models/model-client.ts';
import type { ModelRequest } from '../../models/request.ts';
import type { Attempt } from '../action.ts';
import { RESPOND } from './load-chat.ts';
import type { AnswerFormat } from './structured.ts';
import type { Toolbox } from './toolbox.ts';

export interface Chat {
  readonly request: ModelRequest;
  readonly toolbox: Toolbox;
  readonly format?: AnswerFormat;
  readonly maxRequests: number;
  readonly attempt: Pick<Attempt, 'signal' | 'stderr'>;
  /** Collects every message after the first request, across all models, so that a failure can show the conversation. */
  readonly transcript: Message[];
}

export interface ChatOutcome {
  readonly toolMessages: readonly Message[];
  /** The final reply. It holds no tool call, so a later step can continue from it. */
  readonly answer: AssistantMessage;
}

/** Runs the tool-calling loop with one model until it answers. Throws a `ModelError` if it cannot. */
export async function converse(
  model: ModelClient,
  { request, toolbox, format, maxRequests, attempt, transcript }: Chat,
): Promise<ChatOutcome> {
  const messages = [...request.messages];
  const toolMessages: Message[] = [];
  let rejected: AssistantMessage | undefined;

  for (let count = 1; count <= maxRequests; count += 1) {
    const { message, cutOff } = await model.complete({ ...request, messages }, attempt.signal);
    transcript.push(message);
    if (cutOff) throw new ModelError(cutOff);

    const isAnswer = message.calls.length === 0 || (format && message.calls.some(({ name }) => name === RESPOND));
    if (!isAnswer) {
      if (request.onText) throw new ModelError('the model called a tool, but the step offers none');
      // No request is left in which to show the results, so the tools are not run.
      if (count === maxRequests) break;
      const round: Message[] = [message];
      for (const call of message.calls) round.push({ role: 'tool', callId: call.id, text: await toolbox.run(call) });
      messages.push(...round);
      toolMessages.push(...round);
      transcript.push(...round.slice(1));
      continue;
    }
    if (!format) return { toolMessages, answer: message };

    const checked = format.check(message);
    if ('json' in checked) {
      // The rejected answer is not kept, but it was paid for.
      const usage = addUsage(message.usage, rejected?.usage);
      return { toolMessages, answer: { ...message, text: checked.json, calls: [], usage } };
    }
    attempt.stderr(`rejected answer from ${message.provider}/${message.model} (${checked.reason}): ${checked.text}\n`);
    if (rejected) throw new ModelError('its corrected answer does not match output_schema either');
    rejected = { role: 'assistant', text: checked.text, calls: [], usage: message.usage };
    const objection: Message = {
      role: 'user',
      text: `That answer was rejected: ${checked.reason}. ${format.instruction}`,
    };
    messages.push(rejected, objection);
    transcript.push(objection);
  }
  throw new ModelError(`reached max_tool_iterations (${maxRequests}) without an answer`);
}
