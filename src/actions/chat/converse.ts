import type { AssistantMessage, Message } from '../../agent/transcript.ts';
import { addUsage } from '../../agent/usage.ts';
import { ModelFault } from '../../models/fault.ts';
import type { ModelClient } from '../../models/model-client.ts';
import type { ModelRequest } from '../../models/request.ts';
import type { Attempt } from '../action.ts';
import { RESPOND } from './load-chat.ts';
import type { AnswerFormat } from './structured.ts';
import type { Toolbox } from './toolbox.ts';

export interface Chat {
  /** The first request. */
  readonly request: ModelRequest;
  readonly toolbox: Toolbox;
  readonly format?: AnswerFormat;
  readonly maxRequests: number;
  readonly attempt: Pick<Attempt, 'signal' | 'stderr'>;
}

export interface Outcome {
  readonly toolTraffic: readonly Message[];
  /** It holds no call, so a later step can go on from it. */
  readonly answer: AssistantMessage;
}

/** Talks with one model until it answers. It throws a `ModelFault` when that model cannot. */
export async function converse(
  model: ModelClient,
  { request, toolbox, format, maxRequests, attempt }: Chat,
): Promise<Outcome> {
  const messages = [...request.messages];
  const toolTraffic: Message[] = [];
  let rejected: AssistantMessage | undefined;

  for (let count = 1; count <= maxRequests; count += 1) {
    const { message, cutOff } = await model.complete({ ...request, messages }, attempt.signal);
    if (cutOff) throw new ModelFault(cutOff);

    const isAnswer = message.calls.length === 0 || (format && message.calls.some(({ name }) => name === RESPOND));
    if (!isAnswer) {
      if (request.onText) throw new ModelFault('the model called a tool, but the step offers none');
      // No request is left in which to show the results, so the tools are not run.
      if (count === maxRequests) break;
      const traffic: Message[] = [message];
      for (const call of message.calls) traffic.push({ role: 'tool', callId: call.id, text: await toolbox.run(call) });
      messages.push(...traffic);
      toolTraffic.push(...traffic);
      continue;
    }
    if (!format) return { toolTraffic, answer: message };

    const verdict = format.judge(message);
    if ('json' in verdict) {
      // The rejected answer is not kept, but it was paid for.
      const usage = addUsage(message.usage, rejected?.usage);
      return { toolTraffic, answer: { ...message, text: verdict.json, calls: [], usage } };
    }
    attempt.stderr(`rejected answer from ${message.provider}/${message.model} (${verdict.reason}): ${verdict.text}\n`);
    if (rejected) throw new ModelFault('its corrected answer does not match output_schema either');
    rejected = { role: 'assistant', text: verdict.text, calls: [], usage: message.usage };
    messages.push(rejected, {
      role: 'user',
      text: `That answer was rejected: ${verdict.reason}. ${format.instruction}`,
    });
  }
  throw new ModelFault(`reached max_tool_iterations (${maxRequests}) without an answer`);
}
