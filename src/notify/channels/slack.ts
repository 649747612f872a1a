import { nonEmpty, required } from '../../actions/inputs.ts';
import type { JsonObject } from '../../values/json.ts';
import { checkUrl } from '../address-guard.ts';
import { type ChannelType, messageTemplate, networkFields, secret } from '../channel-type.ts';
import { type Notification, shorten, wordingOf } from '../message.ts';
import { postJson } from '../post-json.ts';
import { fill } from '../template.ts';

const fields = {
  webhookUrl: secret('Webhook URL', required(nonEmpty("The URL of a Slack app's incoming webhook."))),
  messageTemplate,
  ...networkFields,
};

const BLOCK_LENGTH = 3000;
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };
const LOOK_ALIKES: Record<string, string> = { '*': '∗', _: 'ˍ', '~': '∼', '`': 'ˋ' };

export const slack: ChannelType<typeof fields> = {
  type: 'slack',
  label: 'Slack',
  fields,
  check: (values): void => void checkUrl(values.webhookUrl, values),
  send(values, message, sending): Promise<void> {
    const body = values.messageTemplate ? { text: fill(values.messageTemplate, message, quote) } : layout(message);
    return postJson(
      { url: values.webhookUrl, body: JSON.stringify({ ...body, unfurl_links: false }) },
      values,
      sending,
    );
  },
};

function layout(message: Notification): JsonObject {
  const { headline, detail, facts, link } = wordingOf(message);
  const markup = (text: string): JsonObject => ({ type: 'mrkdwn', text, verbatim: true });
  const plain = (text: string): JsonObject => ({
    type: 'plain_text',
    text: shorten(withEntities(text), BLOCK_LENGTH),
    emoji: false,
  });
  const anchor = `<${withEntities(link.url)}|${link.label}>`;
  return {
    text: [...[headline, detail, facts].filter(Boolean).map((part) => quote(part)), anchor].join('\n'),
    blocks: [
      { type: 'section', text: markup(`*${quote(headline)}*`) },
      ...(detail ? [{ type: 'section', text: plain(detail) }] : []),
      { type: 'context', elements: [plain(facts)] },
      { type: 'section', text: markup(anchor) },
    ],
  };
}

/** Slack has no escape for its formatting marks, so one that could open or close a span becomes a look-alike. */
function quote(value: string, isLink = false): string {
  if (isLink) return withEntities(value);
  return withEntities(value).replace(/`|(?<![a-z\d])[*_~]|[*_~](?![a-z\d])/gi, (mark) => LOOK_ALIKES[mark] ?? mark);
}

function withEntities(text: string): string {
  return text.replace(/[&<>]/g, (character) => ENTITIES[character] ?? character);
}
