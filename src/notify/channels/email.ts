import { flag, refuse, text, textList, withDefault } from '../../actions/inputs.ts';
import { recipientsOf, sendMail } from '../../actions/mail/smtp.ts';
import { type ChannelType, field, template } from '../channel-type.ts';
import { composeMail } from '../mail.ts';
import { wordingOf } from '../message.ts';
import { fill } from '../template.ts';

const fields = {
  to: field('To', textList('Addresses, separated by commas.')),
  cc: field('Cc', textList('')),
  bcc: field('Bcc', textList('')),
  from: field('From', withDefault(text("The default is the mail server's sender."), '')),
  subjectPrefix: field('Subject prefix', withDefault(text(''), '')),
  subjectTemplate: template('Subject template', 'Replaces the default subject.'),
  bodyTemplate: template('Body template', 'Plain text that replaces the default report.'),
  attachLogs: field('Attach logs', flag("Attaches the end of each step's logs.")),
};

export const email: ChannelType<typeof fields> = {
  type: 'email',
  label: 'Email',
  fields,
  check({ to, cc, bcc }): void {
    const addresses = recipientsOf([...to, ...cc, ...bcc]);
    if (addresses.length === 0) refuse('email.to needs at least one address');
    const bad = addresses.find((address) => !address.includes('@') || /[\r\n]/.test(address));
    if (bad) refuse(`${JSON.stringify(bad)} is not a mail address`);
  },
  async send(values, message, { smtp, signal }): Promise<void> {
    const server = smtp();
    const subject = values.subjectTemplate ? fill(values.subjectTemplate, message) : wordingOf(message).headline;
    const mail = {
      ...(await composeMail(message, values.attachLogs)),
      ...(values.bodyTemplate && { text: fill(values.bodyTemplate, message), html: undefined }),
      from: values.from || String(server.from ?? ''),
      to: recipientsOf([...values.to]),
      cc: recipientsOf([...values.cc]),
      bcc: recipientsOf([...values.bcc]),
      subject: `${values.subjectPrefix} ${subject}`,
    };
    await sendMail(server, mail, signal);
  },
};
