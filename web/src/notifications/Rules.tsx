import { Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ChannelView, RouteView, RulesView } from '../../../src/http/notifications/schemas.ts';
import { send } from '../api/client.ts';
import { useLive } from '../api/queries.ts';
import { Badge } from '../components/Badge.tsx';
import { Button, IconButton } from '../components/Button.tsx';
import { Confirm } from '../components/Confirm.tsx';
import { Loaded } from '../components/States.tsx';
import { RulesForm } from './RulesForm.tsx';
import { Entry, Section } from './Section.tsx';
import { eventLabel, rulesPath, scopeTitle } from './scopes.ts';

export function Rules({ channels }: { channels: readonly ChannelView[] }): ReactNode {
  const query = useLive<{ scopes: RulesView[] }>('/notification-routes');
  const [adding, setAdding] = useState(false);
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      Add override
    </Button>
  );
  return (
    <Section title="Rules" actions={add}>
      <Loaded query={query}>
        {({ scopes }) => (
          <ul className="plain-list">
            {scopes.map((rules) => (
              <ScopeRules key={rulesPath(rules)} rules={rules} channels={channels} />
            ))}
          </ul>
        )}
      </Loaded>
      {adding && <RulesForm channels={channels} taken={query.data?.scopes} onClose={() => setAdding(false)} />}
    </Section>
  );
}

export function ScopeRules({ rules, channels }: { rules: RulesView; channels: readonly ChannelView[] }): ReactNode {
  const { scope, configured, enabled, inheritGlobal, routes, configRoutes } = rules;
  const [dialog, setDialog] = useState<'edit' | 'delete'>();
  const close = (): void => setDialog(undefined);
  const title = scopeTitle(rules);
  const own = inheritGlobal ? [] : routes;
  const line = (route: RouteView, note?: string): ReactNode => (
    <div key={route.id} className="row wrap">
      <span>{channels.find(({ id }) => id === route.channelId)?.name ?? route.channelId}</span>
      {note && <Badge>{note}</Badge>}
      <span className="muted small">{route.events.map(eventLabel).join(', ') || 'No events'}</span>
    </div>
  );
  const actions = (
    <>
      {configured && scope !== 'global' && (
        <IconButton icon={Trash2} label={`Remove the rules of ${title}`} onClick={() => setDialog('delete')} />
      )}
      <Button icon={Pencil} aria-label={`Edit the rules of ${title}`} onClick={() => setDialog('edit')}>
        Edit
      </Button>
    </>
  );
  return (
    <Entry actions={actions}>
      <strong>{title}</strong>
      {configRoutes.map((route) => line(route, 'config.yaml'))}
      {own.map((route) => line(route, enabled && route.enabled ? undefined : 'Off'))}
      {own.length + configRoutes.length === 0 && (
        <p className="muted small">{inheritGlobal ? 'Follows the wider rules.' : 'Sends nothing.'}</p>
      )}
      {dialog === 'edit' && <RulesForm rules={rules} channels={channels} onClose={close} />}
      {dialog === 'delete' && (
        <Confirm title={title} verb="Remove" danger act={() => send('DELETE', rulesPath(rules))} onClose={close}>
          <p>Without rules of its own, it follows the wider ones again.</p>
        </Confirm>
      )}
    </Entry>
  );
}
