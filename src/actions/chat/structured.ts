import { decodeArguments } from '../../director/tool-arguments.ts';
import type { AssistantMessage, Tool } from '../../director/transcript.ts';
import { canonicalJson, isObject, type JsonObject } from '../../values/json.ts';
import { compileSchema } from '../../values/json-schema.ts';
import { RESPOND } from './load-chat.ts';

/** An accepted answer as canonical JSON, or the text that was rejected and why. */
type CheckedAnswer = { readonly json: string } | { readonly text: string; readonly reason: string };

/** Steers a model to an answer that fits a step's `output_schema`. */
export interface AnswerFormat {
  readonly tool: Tool;
  readonly instruction: string;
  check(message: AssistantMessage): CheckedAnswer;
}

export function answerFormat(schema: JsonObject): AnswerFormat {
  const validate = compileSchema(schema);
  const listed = isObject(schema.properties) ? schema.properties : {};
  return {
    tool: { name: RESPOND, description: 'Gives your final answer.', parameters: schema },
    instruction: `Give your final answer by calling the ${RESPOND} tool, and in no other way.`,
    check(message): CheckedAnswer {
      const call = message.calls.find(({ name }) => name === RESPOND);
      const text = call ? call.arguments : message.text;
      if (!call && text.trim() === '') return { text, reason: 'the reply was empty' };
      const decoded = decodeArguments(call ? text : unfenced(text));
      if ('problem' in decoded) return { text, reason: call ? decoded.problem : 'the reply is not a JSON object' };
      const answer = Object.fromEntries(Object.entries(decoded.value).filter(([key]) => Object.hasOwn(listed, key)));
      const mismatches = validate(answer);
      return mismatches.length > 0 ? { text, reason: mismatches.join('; ') } : { json: canonicalJson(answer) };
    },
  };
}

/** The content of a reply's only code fence. With none or several, the whole text. */
function unfenced(text: string): string {
  const [, fenced, ...rest] = text.split(/^ {0,3}```(?:json)?/im);
  const inside = fenced?.trim().replace(/```$/, '');
  return inside && rest.length <= 1 ? inside : text;
}
