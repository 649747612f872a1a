import { integer, nonEmpty, parsed, refuse, required, withDefault } from '../../actions/inputs.ts';
import { checkUrl } from '../address-guard.ts';
import { type ChannelType, field, messageTemplate, networkFields, secret } from '../channel-type.ts';
import { plainText, shorten } from '../message.ts';
import { postJson } from '../post-json.ts';
import { fill } from '../template.ts';

const chat = parsed({ description: "The chat's number, or @name for a public channel.", type: 'string' }, (value) =>
  typeof value === 'object' ? refuse('must be a number or a name') : String(value),
);

const fields = {
  botToken: secret('Bot token', required(nonEmpty('The token that BotFather gave you.'))),
  chatId: field('Chat ID', required(chat)),
  topicId: field('Topic ID', integer('The topic, in a group that has them.', 1)),
  messageTemplate,
  apiUrl: field('Bot API server', withDefault(nonEmpty('Only if you run your own.'), 'https://api.telegram.org')),
  ...networkFields,
};

const MESSAGE_LENGTH = 4096;

export const telegram: ChannelType<typeof fields> = {
  type: 'telegram',
  label: 'Telegram',
  fields,
  check(values): void {
    checkUrl(values.apiUrl, values);
    if (!/^[\w:-]+$/.test(values.botToken)) refuse('telegram.botToken must look like 123456:ABC-DEF');
  },
  recipient: ({ apiUrl }): string => apiUrl,
  send(values, message, sending): Promise<void> {
    const text = values.messageTemplate ? fill(values.messageTemplate, message) : plainText(message);
    // With no parse_mode, Telegram reads no markup.
    const body = {
      chat_id: values.chatId,
      message_thread_id: values.topicId,
      text: shorten(text, MESSAGE_LENGTH),
      link_preview_options: { is_disabled: true },
    };
    const url = `${values.apiUrl.replace(/\/$/, '')}/bot${values.botToken}/sendMessage`;
    return postJson({ url, body: JSON.stringify(body) }, values, sending);
  },
};
