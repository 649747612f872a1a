import { createHmac } from 'node:crypto';
import { type Inputs, nonEmpty, refuse, required, textMap } from '../../actions/inputs.ts';
import { Undeliverable } from '../../actions/mail/smtp.ts';
import { eventType } from '../../run/notice.ts';
import { isJsonText } from '../../values/exact-json.ts';
import { escapeJson } from '../../values/json.ts';
import { timeText } from '../../values/time.ts';
import { checkUrl } from '../address-guard.ts';
import { type ChannelType, networkFields, secret, template } from '../channel-type.ts';
import { branchLeft, type Notification, plainText, reviewUrl, runPath, runUrl, sampleMessage } from '../message.ts';
import { postJson } from '../post-json.ts';
import { fill } from '../template.ts';

const fields = {
  url: secret('URL', required(nonEmpty('Where the JSON is posted.'))),
  hmacSecret: secret('Signing secret', nonEmpty('Signs each body, in X-Dagu-Signature.')),
  headers: secret('Headers', textMap('Sent with each request.')),
  messageTemplate: template('Message template', 'Adds a "message" to the body.'),
  bodyTemplate: template('Body template', 'JSON that replaces the default body. Put tokens inside quotes.'),
  ...networkFields,
};

export const webhook: ChannelType<typeof fields> = {
  type: 'webhook',
  label: 'Webhook',
  fields,
  check(values): void {
    checkUrl(values.url, values);
    const [bad] = values.headers.find(([name, value]) => !/^[\w.-]+$/.test(name) || /[^\t -~]/.test(value)) ?? [];
    if (bad !== undefined) refuse(`webhook.headers has a name or value that HTTP does not allow, in "${bad}"`);
    bodyOf(values, sampleMessage(''));
  },
  recipient: ({ url }): string => new URL(url).origin,
  send(values, message, sending): Promise<void> {
    const body = bodyOf(values, message);
    const signature = values.hmacSecret && createHmac('sha256', values.hmacSecret).update(body).digest('hex');
    const headers = {
      ...Object.fromEntries(values.headers.map(([name, value]) => [name.toLowerCase(), value])),
      'idempotency-key': message.deliveryId,
      ...(signature && { 'x-dagu-signature': `sha256=${signature}` }),
    };
    return postJson({ url: values.url, body, headers }, values, sending);
  },
};

function bodyOf({ messageTemplate, bodyTemplate }: Inputs<typeof fields>, message: Notification): string {
  const text = messageTemplate ? fill(messageTemplate, message) : undefined;
  if (!bodyTemplate) return JSON.stringify({ version: 'v1', message: text, events: [eventOf(message)] });
  const body = fill(bodyTemplate, message, escapeJson, [['message', (): string => text ?? plainText(message)]]);
  if (isJsonText(body)) return body;
  throw new Undeliverable('webhook.bodyTemplate does not give valid JSON; put each token inside quotes');
}

function eventOf(message: Notification): object {
  const { deliveryId, event, run, task, change, at } = message;
  return {
    id: deliveryId,
    eventType: eventType(event),
    dagName: run.root.name,
    dagRunId: run.root.id,
    status: event,
    error: run.error,
    landed: run.workspace?.landed,
    branch: branchLeft(message),
    runPath: runPath(message),
    runUrl: runUrl(message),
    observedAt: timeText(at),
    task: task && {
      kind: task.kind,
      step: task.step,
      subDAGRunId: run.key === run.root.key ? undefined : run.id,
      prompt: task.prompt,
      round: task.round,
      iteration: task.iteration,
      reminder: task.isReminder,
      change,
      url: reviewUrl(message),
    },
  };
}
