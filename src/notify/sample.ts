import type { NoticeEvent } from '../run/notice.ts';
import type { Message } from './message.ts';

const TEXT = 'This is a test message from Reprise. Nothing needs doing.';

/** A message about no real run, for trying a channel or a template. */
export function sampleMessage(baseUrl: string, name = 'test', event: NoticeEvent = 'waiting'): Message {
  const at = Date.now();
  const root = { key: 'test', name, id: 'test' };
  const round = { round: 1, iteration: 0, openedAt: at, canPushBack: true, isReminder: false };
  const isWaiting = event === 'waiting';
  return {
    id: 'test',
    deliveryId: `test-${at}`,
    event,
    at,
    baseUrl,
    run: { ...root, root, file: '', labels: [], status: event, startedAt: at, error: isWaiting ? undefined : TEXT },
    task: isWaiting ? { kind: 'task', node: 'review', step: 'review', prompt: TEXT, ...round } : undefined,
    steps: [],
    omittedSteps: 0,
  };
}
