import { open } from 'node:fs/promises';
import { basename } from 'node:path';
import { type Mail, recipientsOf, sendMail } from '../actions/mail/smtp.ts';
import type { StepReport } from '../run/notice.ts';
import { type JsonObject, objectIn } from '../values/json.ts';
import { resolveJson } from '../values/resolve.ts';
import type { Scope } from '../values/scope.ts';
import { escapeHtml } from '../values/text.ts';
import { timeText } from '../values/time.ts';
import { displayName } from '../workflow/full-name.ts';
import { type Notification, plainText, wordingOf } from './message.ts';

/** Mail servers reject large messages, so attached logs are truncated. */
const BYTES_PER_LOG = 1024 * 1024;
const BYTES_OF_LOGS = 8 * BYTES_PER_LOG;

/** Composes a mail that reports the run and its steps. The caller adds the recipients and subject. */
export async function composeMail(message: Notification, attachesLogs: boolean): Promise<Omit<Mail, 'to' | 'subject'>> {
  return {
    messageId: `<${message.deliveryId}@reprise.invalid>`,
    headers: { 'Auto-Submitted': 'auto-generated' },
    text: plainText(message),
    html: report(message),
    attachments: attachesLogs ? await logsOf(message.steps) : [],
  };
}

function report(message: Notification): string {
  const { headline, detail, facts, link } = wordingOf(message);
  const cells = (tag: string, texts: readonly string[]): string =>
    `<tr>${texts.map((text) => `<${tag} style="padding:4px 16px 4px 0;text-align:left;vertical-align:top">${escapeHtml(text)}</${tag}>`).join('')}</tr>`;
  const rows = message.steps.map(({ name, status, startedAt, endedAt, error = '' }) =>
    cells('td', [name, status.replace('_', ' '), ...[startedAt, endedAt].map((at) => (at ? timeText(at) : '')), error]),
  );
  return [
    '<!doctype html><html><body style="font-family:system-ui,sans-serif;line-height:1.5">',
    `<h2>${escapeHtml(headline)}</h2>`,
    detail && `<p style="white-space:pre-wrap">${escapeHtml(detail)}</p>`,
    `<p>${escapeHtml(facts)}</p>`,
    `<p><a href="${escapeHtml(link.url)}">${link.label}</a></p>`,
    ...(rows.length > 0
      ? ['<table>', cells('th', ['Step', 'Status', 'Started', 'Ended', 'Error']), ...rows, '</table>']
      : []),
    message.omittedSteps > 0 ? `<p>And ${message.omittedSteps} more steps.</p>` : '',
    '</body></html>',
  ].join('\n');
}

/** The logs to attach, those of failed steps first. A log that is empty or missing is left out. */
async function logsOf(steps: readonly StepReport[]): Promise<Mail['attachments']> {
  const ordered = steps.toSorted((a, b) => Number(b.status === 'failed') - Number(a.status === 'failed'));
  const attachments = [];
  let bytesLeft = BYTES_OF_LOGS;
  for (const path of ordered.flatMap(({ logs }) => logs)) {
    const content = await endOf(path, Math.min(bytesLeft, BYTES_PER_LOG)).catch(() => Buffer.alloc(0));
    bytesLeft -= content.length;
    if (content.length > 0) attachments.push({ filename: basename(path), content, contentType: 'text/plain' });
  }
  return attachments;
}

async function endOf(path: string, bytes: number): Promise<Buffer> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const length = Math.min(size, bytes);
    return (await file.read(Buffer.alloc(length), 0, length, size - length)).buffer;
  } finally {
    await file.close();
  }
}

/** Sends what one of a workflow's mail blocks asked for, through the workflow's own `smtp`. */
export async function sendWorkflowMail(
  message: Notification,
  { sections, scope }: { readonly sections: JsonObject; readonly scope: Scope },
  signal: AbortSignal,
): Promise<void> {
  const block = await resolveJson(objectIn(sections[message.mail ?? '']), scope);
  const mail = {
    ...(await composeMail(message, block.attach_logs === true)),
    from: String(block.from ?? ''),
    to: recipientsOf(block.to),
    subject: `${block.prefix ?? ''} ${displayName(message.run.name)} (${message.event})`,
  };
  await sendMail(await resolveJson(sections.smtp ?? null, scope), mail, signal);
}
