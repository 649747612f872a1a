import { type Body, type FilledReply, isPlainObject, pieces, type WireProtocol } from './model-script.ts';

const callParts = ({ calls }: FilledReply) =>
  calls.map(({ name, args, signature }, index) => ({
    functionCall: { name, args },
    thoughtSignature: signature ?? (index === 0 ? `signed:${name}` : undefined),
  }));

const candidate = (parts: object[], finishReason?: string) => ({
  candidates: [{ content: { role: 'model', parts }, finishReason }],
});

const last = (parts: object[], { cut, tokens }: FilledReply) => ({
  ...candidate(parts, cut ? 'MAX_TOKENS' : 'STOP'),
  usageMetadata: {
    promptTokenCount: tokens.prompt,
    candidatesTokenCount: tokens.completion,
    totalTokenCount: tokens.prompt + tokens.completion,
    cachedContentTokenCount: tokens.cached,
  },
});

export const geminiProtocol: WireProtocol = {
  refusal({ contents }, path) {
    if (contents[0]?.role !== 'user') return "the first turn is not the user's";
    let owed: string[] = [];
    for (const { parts } of [...contents, { parts: [{}] }]) {
      if (parts.length === 0) return 'a turn is empty';
      const answered = parts.flatMap((part: Body) => part.functionResponse?.name ?? []);
      if (answered.length < owed.length) return `no result for ${owed}`;
      if (answered.join() !== owed.join()) return `the results ${answered} answer no call`;
      const calls = parts.filter((part: Body) => part.functionCall);
      if (calls.some((part: Body) => !isPlainObject(part.functionCall.args)))
        return 'the args of a call are not an object';
      if (path.includes('gemini-3') && calls.length > 0 && !calls[0].thoughtSignature)
        return 'a call has no thought signature';
      owed = calls.map((part: Body) => part.functionCall.name);
    }
    return undefined;
  },

  whole: (reply) => last([...(reply.text ? [{ text: reply.text }] : []), ...callParts(reply)], reply),

  events: (reply) => [...pieces(reply.text).map((text) => candidate([{ text }])), last(callParts(reply), reply)],
};
