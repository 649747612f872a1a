import { type Json, type JsonObject, objectIn } from '../../values/json.ts';
import { ClaudeUsage } from './claude-usage.ts';
import { type Listener, listIn, type Reader, textIn, UNFINISHED } from './reader.ts';

const SUBJECTS = ['command', 'file_path', 'pattern', 'url', 'query', 'description'];

/** Reads `claude -p --output-format stream-json --verbose`. */
export function claudeReader({ activity, denied }: Listener): Reader {
  const usage = new ClaudeUsage();
  let conversation: string | undefined;
  let result: JsonObject | undefined;

  function readBlock(block: JsonObject): void {
    if (block.type === 'text') activity('says', textIn(block.text));
    if (block.type === 'tool_use') activity('tool', describeCall(block.name, block.input));
    if (block.type === 'tool_result' && block.is_error) activity('error', textIn(block.content));
  }

  return {
    recognises: (event): boolean => typeof event.type === 'string' && typeof event.session_id === 'string',

    read(event): void {
      const message = objectIn(event.message);
      if (event.type === 'system' && event.subtype === 'init') conversation = textIn(event.session_id);
      if (event.type === 'system' && event.subtype === 'api_retry')
        activity('note', `retrying: ${textIn(event.error)}`);
      if (event.type === 'assistant') usage.addMessage(message);
      if (event.type === 'assistant' || event.type === 'user') listIn(message.content).map(objectIn).forEach(readBlock);
      if (event.type !== 'result') return;
      // Work in the background can wake the agent again, so a result need not be the last.
      result = event;
      usage.addResult(event);
      for (const denial of listIn(event.permission_denials).map(objectIn)) {
        denied(describeCall(denial.tool_name, denial.tool_input));
      }
    },

    conclude(): ReturnType<Reader['conclude']> {
      const report = { conversation, ...usage.report() };
      if (!result) return { ...report, failure: UNFINISHED };
      const text = textIn(result.result);
      const reason = listIn(result.errors).map(textIn).join('; ') || text || textIn(result.subtype) || 'an error';
      const reply = text.endsWith('\n') || result.result === undefined ? text : `${text}\n`;
      return { ...report, reply, failure: result.is_error ? reason : undefined };
    },
  };
}

/** In the form of Claude Code's permission rules: `Bash(make test)`. */
function describeCall(name: Json | undefined, input: Json | undefined): string {
  const subject = SUBJECTS.map((key) => textIn(objectIn(input)[key])).find(Boolean);
  return `${textIn(name)}(${subject ?? JSON.stringify(input ?? {})})`;
}
