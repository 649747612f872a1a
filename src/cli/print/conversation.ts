import type { Conversation, MessageView } from '../../services/runs/conversations.ts';
import { tokenWords } from './agent-branches.ts';
import { painterFor } from './colour.ts';
import { printStyled } from './output.ts';
import { oneLine, plain } from './safe-text.ts';

/** What was said is indented, so that no text in it can pass for a heading. */
export function printConversation({ step, messages, usage }: Conversation): void {
  const paint = painterFor(process.stdout);
  printStyled(`${paint('bold', `step: ${oneLine(step)}`)}\n`);
  for (const message of messages) {
    const calls = (message.toolCalls ?? []).map((call) => `→ ${call.name} ${call.arguments} [${call.id}]`);
    const said = plain([message.content.trimEnd(), ...calls].filter(Boolean).join('\n'));
    printStyled(`${paint('cyan', oneLine(headingOf(message)))}\n${said.replace(/^(?=.)/gm, '  ')}\n`);
  }
  printStyled(`total: ${tokenWords(usage)}`);
}

function headingOf({ role, toolCallId, metadata }: MessageView): string {
  if (toolCallId) return `${role} [${toolCallId}]`;
  return metadata ? `${role} (${metadata.provider}/${metadata.model}, ${tokenWords(metadata)})` : role;
}
