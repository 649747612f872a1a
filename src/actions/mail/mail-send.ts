import { defineAction } from '../define-action.ts';
import { type Inputs, text, textList, withDefault } from '../inputs.ts';

const inputs = {
  to: textList('The recipients.'),
  from: withDefault(text('The sender. The default is smtp.username.'), ''),
  subject: withDefault(text('The subject.'), ''),
  message: withDefault(text('The body, as HTML. What a reference inserts stays text.'), ''),
  attachments: textList('Paths of files to attach.'),
};

export type MailInputs = Inputs<typeof inputs>;

export const mailSend = defineAction({
  name: 'mail.send',
  description: "Sends a mail through the workflow's smtp server.",
  inputs,
  unknownKeys: 'warn',
  literalInputs: () => ['message'],
  check(written, { location }): void {
    if ('mailbox' in written)
      location.at('mailbox').error('with.mailbox is unsupported in Reprise; set smtp at the root');
  },
  run: async (given, attempt) => (await import('./run-mail.ts')).runMail(given, attempt),
});
