import { BellOff, Pencil, Plus, Send, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ChannelKind, ChannelView, TestView } from '../../../src/http/notifications/schemas.ts';
import { segments, send } from '../api/client.ts';
import { useAction, useOnce } from '../api/queries.ts';
import { Badge } from '../components/Badge.tsx';
import { Button, IconButton } from '../components/Button.tsx';
import { Confirm } from '../components/Confirm.tsx';
import { Empty, Notice } from '../components/States.tsx';
import { Ago } from '../components/Time.tsx';
import { inScreenWords } from '../format/messages.ts';
import { counted } from '../format/numbers.ts';
import { ChannelForm } from './ChannelForm.tsx';
import { Entry, Section } from './Section.tsx';
import { rulesPath, scopeTitle } from './scopes.ts';

export function Channels({ channels }: { channels: readonly ChannelView[] }): ReactNode {
  const kinds = useOnce<{ types: ChannelKind[] }>('/notification-channel-types').data?.types ?? [];
  const [adding, setAdding] = useState(false);
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      Add channel
    </Button>
  );
  return (
    <Section title="Channels" actions={add}>
      {channels.length === 0 && (
        <Empty icon={BellOff} title="No channels yet">
          Add one to hear of a waiting review in Slack, Teams, Telegram, mail or your own service.
        </Empty>
      )}
      <ul className="plain-list">
        {channels.map((channel) => (
          <Channel key={channel.id} channel={channel} kinds={kinds} />
        ))}
      </ul>
      {adding && kinds.length > 0 && <ChannelForm kinds={kinds} onClose={() => setAdding(false)} />}
    </Section>
  );
}

function Channel({ channel, kinds }: { channel: ChannelView; kinds: readonly ChannelKind[] }): ReactNode {
  const { id, name, type, enabled, source, health, onlyChannelOf } = channel;
  const path = segments`/notification-channels/${id}`;
  const test = useAction(() => send<TestView>('POST', `${path}/test`));
  const [dialog, setDialog] = useState<'edit' | 'delete'>();
  const close = (): void => setDialog(undefined);
  const failure = test.error?.message ?? inScreenWords(test.data?.error ?? '');
  const actions = (
    <>
      {source === 'api' && <IconButton icon={Pencil} label={`Edit ${name}`} onClick={() => setDialog('edit')} />}
      {source === 'api' && <IconButton icon={Trash2} label={`Delete ${name}`} onClick={() => setDialog('delete')} />}
      <Button icon={Send} busy={test.isPending} onClick={() => test.mutate()}>
        Send test
      </Button>
    </>
  );
  return (
    <Entry actions={actions}>
      <div className="row wrap">
        <strong>{name}</strong>
        {source === 'config' && <Badge>config.yaml</Badge>}
        {!enabled && <Badge>Off</Badge>}
        {health.failing && <Badge tone="danger">Failing</Badge>}
      </div>
      <p className="muted small">
        {kinds.find((kind) => kind.type === type)?.label ?? type} ·{' '}
        {health.deliveredAt ? (
          <>
            last delivered <Ago at={health.deliveredAt} />
          </>
        ) : (
          'nothing delivered yet'
        )}
      </p>
      <p role="status" className={`small ${failure ? 'setting-error' : 'setting-success'}`}>
        {failure ? `The test failed: ${failure}` : test.data && 'The test was delivered.'}
      </p>
      {dialog === 'edit' && kinds.length > 0 && <ChannelForm kinds={kinds} channel={channel} onClose={close} />}
      {dialog === 'delete' && (
        <Confirm title={`Delete ${name}`} verb="Delete" danger act={() => send('DELETE', path)} onClose={close}>
          <p>
            Its rules are removed too.
            {health.pending > 0 && ` ${counted(health.pending, 'waiting message')} will never be sent.`}
          </p>
          {onlyChannelOf.map((scope) => (
            <Notice key={rulesPath(scope)} tone="warning">
              {scope.scope === 'global'
                ? 'The global rules have no other channel, so they will send nothing.'
                : `${scopeTitle(scope)} has no other channel, so it will follow the wider rules instead.`}
            </Notice>
          ))}
        </Confirm>
      )}
    </Entry>
  );
}
