import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { Failure, messageOf } from '../../values/failure.ts';
import { resolveJson, resolveText } from '../../values/resolve.ts';
import { escapeHtml } from '../../values/text.ts';
import type { Attempt } from '../action.ts';
import { resolvePath } from '../paths.ts';
import type { MailInputs } from './mail-send.ts';
import { recipientsOf, sendMail } from './smtp.ts';

const DOCUMENT = /^\s*<(!doctype html|html)\b/i;
const ONE_REFERENCE = /^\s*\$(\w+|\{[^{}]+\})\s*$/;

export async function runMail(inputs: MailInputs, attempt: Attempt): Promise<void> {
  const { workflow, scope, signal } = attempt;
  const to = recipientsOf([...inputs.to]);
  const attachments = await Promise.all(inputs.attachments.map((path) => attachment(path, attempt)));
  const message = await resolveText(inputs.message, scope, { escape: (value): string => value });
  const mail = { from: inputs.from, to, subject: attempt.mask(inputs.subject), attachments };

  attempt.stdout(`sending email\nfrom: ${mail.from}\nto: ${to.join(', ')}\nsubject: ${mail.subject}\n\n${message}\n`);
  const smtp = await resolveJson(workflow.sections.smtp ?? null, scope);
  await sendMail(smtp, { ...mail, html: await htmlOf(inputs.message, message, attempt) }, signal);
  attempt.stdout('sending email succeed.\n');
}

/** The author's text is HTML and inserted text is not, unless the author hands over a whole document. */
async function htmlOf(written: string, resolved: string, { scope, mask }: Attempt): Promise<string> {
  if (ONE_REFERENCE.test(written) && DOCUMENT.test(resolved)) return mask(resolved);
  const html = mask(await resolveText(written, scope, { escape: (value): string => escapeHtml(mask(value)) }));
  return DOCUMENT.test(written) ? html : html.replace(/\r\n?|\n/g, '<br />');
}

async function attachment(path: string, attempt: Attempt): Promise<{ filename: string; content: Buffer }> {
  try {
    return { filename: basename(path), content: await readFile(resolvePath(path, attempt)) };
  } catch (error) {
    throw new Failure(`cannot attach ${path}: ${messageOf(error)}`);
  }
}
