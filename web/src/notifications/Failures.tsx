import { RotateCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { HealthReport, HealthView } from '../../../src/http/notifications/schemas.ts';
import { segments, send } from '../api/client.ts';
import { useAction, useLive } from '../api/queries.ts';
import { Badge } from '../components/Badge.tsx';
import { Button } from '../components/Button.tsx';
import { Confirm } from '../components/Confirm.tsx';
import { Notice } from '../components/States.tsx';
import { Ago } from '../components/Time.tsx';
import { inScreenWords } from '../format/messages.ts';
import { counted } from '../format/numbers.ts';
import { HEALTH_POLL } from './FailingChannels.tsx';
import { Entry, Section } from './Section.tsx';

export function Failures(): ReactNode {
  const { failing = [], problems = [] } = useLive<HealthReport>('/notification-health', HEALTH_POLL).data ?? {};
  return (
    <>
      {problems.map((problem) => (
        <Notice key={problem} tone="warning">
          {problem}
        </Notice>
      ))}
      {failing.length > 0 && (
        <Section title="Failing">
          <ul className="plain-list">
            {failing.map((health) => (
              <Failure key={health.channelId} health={health} />
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}

function Failure({ health: { channelId, name, error, pending, failedAt } }: { health: HealthView }): ReactNode {
  const path = segments`/notification-channels/${channelId}`;
  const retry = useAction(() => send('POST', `${path}/retry`));
  const discard = useAction(() => send('DELETE', `${path}/pending`));
  const [discarding, setDiscarding] = useState(false);
  const actions =
    pending > 0 ? (
      <>
        <Button icon={RotateCw} busy={retry.isPending} onClick={() => retry.mutate()}>
          Retry now
        </Button>
        <Button variant="danger" onClick={() => setDiscarding(true)}>
          Discard
        </Button>
      </>
    ) : (
      failedAt && <Button onClick={() => discard.mutate()}>Dismiss</Button>
    );
  return (
    <Entry actions={actions}>
      <div className="row wrap">
        <strong>{name}</strong>
        {pending > 0 && <Badge tone="warning">{counted(pending, 'message')} waiting</Badge>}
        {failedAt && (
          <span className="muted small">
            Last tried <Ago at={failedAt} />
          </span>
        )}
      </div>
      <p className="setting-error small">{(retry.error ?? discard.error)?.message ?? inScreenWords(error ?? '')}</p>
      {discarding && (
        <Confirm
          title="Discard messages"
          verb="Discard"
          danger
          act={discard.mutateAsync}
          onClose={() => setDiscarding(false)}
        >
          <p className="verbatim">
            {counted(pending, 'message')} for {name} will never be sent.
          </p>
        </Confirm>
      )}
    </Entry>
  );
}
