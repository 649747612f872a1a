import { nonEmpty, required } from '../../actions/inputs.ts';
import type { JsonObject } from '../../values/json.ts';
import { checkUrl } from '../address-guard.ts';
import { type ChannelType, messageTemplate, networkFields, secret } from '../channel-type.ts';
import { wordingOf } from '../message.ts';
import { postJson } from '../post-json.ts';
import { fill } from '../template.ts';

const fields = {
  webhookUrl: secret('Webhook URL', required(nonEmpty("The URL of the Teams channel's webhook."))),
  messageTemplate,
  ...networkFields,
};

export const teams: ChannelType<typeof fields> = {
  type: 'teams',
  label: 'Microsoft Teams',
  fields,
  check: (values): void => void checkUrl(values.webhookUrl, values),
  send(values, message, sending): Promise<void> {
    const { headline, detail, facts, link } = wordingOf(message);
    const blocks = values.messageTemplate
      ? [markdown(fill(values.messageTemplate, message, quote))]
      : [plain(headline, { weight: 'Bolder' }), plain(detail), plain(facts, { isSubtle: true })].flat();
    // Teams Workflows draws only Adaptive Cards. The link is in the text too, for clients that show no buttons.
    const content = {
      $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
      type: 'AdaptiveCard',
      version: '1.4',
      body: [...blocks, markdown(`[${link.label}](${link.url})`)],
      actions: [{ type: 'Action.OpenUrl', title: link.label, url: link.url }],
    };
    const attachments = [{ contentType: 'application/vnd.microsoft.card.adaptive', contentUrl: null, content }];
    const body = JSON.stringify({ type: 'message', attachments });
    return postJson({ url: values.webhookUrl, body }, values, sending);
  },
};

function markdown(text: string): JsonObject {
  return { type: 'TextBlock', text, wrap: true };
}

/** Unlike a TextBlock, a TextRun is never read as Markdown. */
function plain(text: string | undefined, style?: JsonObject): JsonObject[] {
  return text ? [{ type: 'RichTextBlock', inlines: [{ type: 'TextRun', text, ...style }] }] : [];
}

/** A numeric entity is plain text to Markdown, and a line ends only at a blank one. */
function quote(value: string, isLink = false): string {
  if (isLink) return value;
  return value
    .replace(/[&<>*_~`[\]\\#|!{]|^[-+=\t ]|(?<=^\d{1,9})[.)]/gm, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/\r\n?|\n/g, '\n\n');
}
