import { recipientsOf, sendMail } from '../actions/mail/smtp.ts';
import { isObject, type JsonObject } from '../values/json.ts';
import { resolveJson } from '../values/resolve.ts';
import type { Scope } from '../values/scope.ts';
import { composeMail } from './compose-mail.ts';
import type { Message } from './message.ts';

/** Sends what one of a workflow's mail blocks asked for, through the workflow's own `smtp`. */
export async function sendWorkflowMail(
  message: Message,
  { sections, scope }: { readonly sections: JsonObject; readonly scope: Scope },
  signal: AbortSignal,
): Promise<void> {
  const written = sections[message.mail ?? ''] ?? null;
  const block = await resolveJson(isObject(written) ? written : {}, scope);
  const mail = {
    ...(await composeMail(message, block.attach_logs === true)),
    from: String(block.from ?? ''),
    to: recipientsOf(block.to),
    subject: `${block.prefix ?? ''} ${message.run.name} (${message.event})`,
  };
  await sendMail(await resolveJson(sections.smtp ?? null, scope), mail, signal);
}
