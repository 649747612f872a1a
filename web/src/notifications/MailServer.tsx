import { Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { SettingsView } from '../../../src/http/notifications/schemas.ts';
import { send } from '../api/client.ts';
import { useLive } from '../api/queries.ts';
import { Badge } from '../components/Badge.tsx';
import { Button, IconButton } from '../components/Button.tsx';
import { Confirm } from '../components/Confirm.tsx';
import { Loaded } from '../components/States.tsx';
import { LOGINS, MailServerForm, SETTINGS_PATH } from './MailServerForm.tsx';
import { Entry, Section } from './Section.tsx';

export function MailServer(): ReactNode {
  const query = useLive<SettingsView>(SETTINGS_PATH);
  return (
    <Section title="Mail server">
      <Loaded query={query}>
        {({ smtp }) => (
          <ul className="plain-list">
            <Server smtp={smtp} />
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

function Server({ smtp }: SettingsView): ReactNode {
  const [dialog, setDialog] = useState<'edit' | 'delete'>();
  const close = (): void => setDialog(undefined);
  const actions = smtp?.source !== 'config' && (
    <>
      {smtp && <IconButton icon={Trash2} label="Remove the mail server" onClick={() => setDialog('delete')} />}
      <Button icon={smtp ? Pencil : Plus} onClick={() => setDialog('edit')}>
        {smtp ? 'Edit' : 'Set up'}
      </Button>
    </>
  );
  const provider = LOGINS.find(({ id }) => id === smtp?.oauth?.provider)?.label;
  return (
    <Entry actions={actions}>
      {smtp && (
        <div className="row wrap">
          <strong>{provider ?? [smtp.host, smtp.port].filter(Boolean).join(':')}</strong>
          {smtp.source === 'config' && <Badge>config.yaml</Badge>}
        </div>
      )}
      <p className="muted small">
        {smtp
          ? `Email channels send as ${smtp.from || smtp.username || 'their own sender'}.`
          : 'Email channels need one.'}
      </p>
      {smtp?.error && <p className="setting-error small">{smtp.error}</p>}
      {dialog === 'edit' && <MailServerForm smtp={smtp} onClose={close} />}
      {dialog === 'delete' && (
        <Confirm
          title="Remove the mail server"
          verb="Remove"
          danger
          act={() => send('PUT', SETTINGS_PATH, { smtp: null })}
          onClose={close}
        >
          <p>Messages for email channels will wait until there is another.</p>
        </Confirm>
      )}
    </Entry>
  );
}
