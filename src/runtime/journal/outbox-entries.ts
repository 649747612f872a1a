import { type Notice, noticeId } from '../../run/notice.ts';
import type { OutboxEntry } from '../../store/outbox.ts';
import type { RunRow } from '../../store/store.ts';
import { shortName } from '../../workflow/full-name.ts';

/** The prefix of the outbox channel for a workflow's own mail. The workflow's name follows it. */
export const MAIL_CHANNEL = 'mail:';

export function outboxEntry(notice: Notice): OutboxEntry {
  const { id, event, at, mail, run } = notice;
  return { id, event, at, body: JSON.stringify(notice), channel: mail && MAIL_CHANNEL + run.name };
}

/** The failure of a run whose definition does not load, and which therefore has no state to tell of. */
export function unloadableEntry({ key, name, id, labels, seq }: RunRow, error: string, at: number): OutboxEntry {
  const root = { key, name, id };
  const run = { ...root, root, file: `${shortName(name)}.yaml`, labels, status: 'failed', error, endedAt: at } as const;
  return outboxEntry({ id: noticeId(key, seq + 1), event: 'failed', at, run, steps: [], omittedSteps: 0 });
}
