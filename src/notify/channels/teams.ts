import { nonEmpty, required } from '../../actions/inputs.ts';
import { checkUrl } from '../address-guard.ts';
import { type ChannelType, messageTemplate, reachFields, secret } from '../channel-type.ts';
import { wordingOf } from '../message.ts';
import { postJson } from '../post-json.ts';
import { fill } from '../template.ts';

const fields = {
  webhookUrl: secret('Webhook URL', required(nonEmpty("The URL of the Teams channel's webhook."))),
  messageTemplate,
  ...reachFields,
};

export const teams: ChannelType<typeof fields> = {
  type: 'teams',
  label: 'Microsoft Teams',
  fields,
  check: (values): void => void checkUrl(values.webhookUrl, values),
  send(values, message, sending): Promise<void> {
    const { headline, detail, facts, link } = wordingOf(message);
    const text = values.messageTemplate
      ? fill(values.messageTemplate, message, quote)
      : [`**${quote(headline)}**`, quote(detail), quote(facts), `[${link.label}](${link.url})`]
          .filter(Boolean)
          .join('\n\n');
    const card = {
      '@type': 'MessageCard',
      '@context': 'https://schema.org/extensions',
      summary: headline,
      text,
      potentialAction: [{ '@type': 'OpenUri', name: link.label, targets: [{ os: 'default', uri: link.url }] }],
    };
    return postJson({ url: values.webhookUrl, body: JSON.stringify(card) }, values, sending);
  },
};

/** A card's text is read as Markdown and as HTML. A numeric entity is plain text to both. */
function quote(value: string, isLink = false): string {
  if (isLink) return value;
  return value
    .replace(/[&<>*_~`[\]\\#|!]|^[-+=\t ]|(?<=^\d{1,9})[.)]/gm, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/\r\n?|\n/g, '<br>');
}
