import './notifications.css';
import type { ReactNode } from 'react';
import type { ChannelView } from '../../../src/http/notifications/schemas.ts';
import { useLive } from '../api/queries.ts';
import { Loaded } from '../components/States.tsx';
import { useTitle } from '../shell/title.ts';
import { Channels } from './Channels.tsx';
import { HEALTH_POLL } from './FailingChannels.tsx';
import { Failures } from './Failures.tsx';
import { MailServer } from './MailServer.tsx';
import { Rules } from './Rules.tsx';

export function NotificationsPage(): ReactNode {
  useTitle('Notifications');
  const query = useLive<{ channels: ChannelView[] }>('/notification-channels', HEALTH_POLL);
  return (
    <div className="page stack narrow notifications">
      <div>
        <h1>Notifications</h1>
        <p className="muted">Channels are where messages go. Rules say which events go to which.</p>
      </div>
      <Loaded query={query}>
        {({ channels }) => (
          <>
            <Failures />
            <Channels channels={channels} />
            <Rules channels={channels} />
            <MailServer />
          </>
        )}
      </Loaded>
    </div>
  );
}
