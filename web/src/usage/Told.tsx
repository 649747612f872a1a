import type { ReactNode } from 'react';
import { describeDelivery } from '../../../src/run/views/delivery-words.ts';
import type { MessageView } from '../../../src/run/views/message-view.ts';
import { Notice } from '../components/States.tsx';
import { Ago } from '../components/Time.tsx';

/** What people told coding agents, and whether it reached them. */
export function Told({ messages = [] }: { messages?: readonly MessageView[] }): ReactNode {
  return messages.map((message) => (
    <Notice key={`${message.at} ${message.step} ${message.text}`} tone={message.delivered ? 'info' : 'warning'}>
      <strong>{message.by}</strong> told <code>{message.step}</code> <Ago at={message.at} />,{' '}
      {describeDelivery(message)}:<div className="verbatim">{message.text}</div>
    </Notice>
  ));
}
