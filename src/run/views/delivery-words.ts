import type { MessageView } from './message-view.ts';

const WORDS = {
  turn: 'delivered into the running turn',
  resume: 'delivered by interrupting and resuming',
  prompt: "delivered in an attempt's prompt",
  child: 'sent to a child run',
};

export function describeDelivery({ delivered }: MessageView): string {
  return delivered ? WORDS[delivered] : 'not delivered';
}
