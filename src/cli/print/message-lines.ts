import { describeDelivery } from '../../run/views/delivery-words.ts';
import type { MessageView } from '../../run/views/message-view.ts';
import { oneLine, plain } from './safe-text.ts';

/** For a step in the tree of a run. */
export function toldLine(message: MessageView): string {
  return `told by ${message.by} (${describeDelivery(message)}): ${message.text}`;
}

/** For a review. */
export function toldLines(message: MessageView): string[] {
  const { step, by, at, text } = message;
  return [
    oneLine(`  To ${step}, by ${by} at ${at}, ${describeDelivery(message)}`),
    `    ${plain(text).replaceAll('\n', '\n    ')}`,
  ];
}
