import { type ReactNode, useState } from 'react';
import type { SettingsView } from '../../../src/http/notifications/schemas.ts';
import { send } from '../api/client.ts';
import { Confirm } from '../components/Confirm.tsx';
import { KEPT, Labelled } from './Labelled.tsx';

export const SETTINGS_PATH = '/notification-settings';

export const LOGINS = [
  { id: 'password', label: 'Any SMTP server', keys: ['host', 'port', 'password'] },
  { id: 'microsoft', label: 'Microsoft 365', keys: ['tenantId', 'clientId', 'clientSecret'] },
  { id: 'google_refresh', label: 'Gmail, with a refresh token', keys: ['clientId', 'clientSecret', 'refreshToken'] },
  { id: 'google_service_account', label: 'Gmail, with a service account', keys: ['serviceAccountJson'] },
];

const LABELS = {
  host: 'Host',
  port: 'Port',
  username: 'Username',
  password: 'Password',
  tenantId: 'Tenant ID',
  clientId: 'Client ID',
  clientSecret: 'Client secret',
  refreshToken: 'Refresh token',
  serviceAccountJson: "The service account's JSON key",
  from: 'Sender',
};
const LABELS_BY_PATH = Object.fromEntries(
  ['smtp', 'smtp.oauth'].flatMap((path) => Object.entries(LABELS).map(([key, label]) => [`${path}.${key}`, label])),
);
const SECRETS = ['password', 'clientSecret', 'refreshToken', 'serviceAccountJson'];

export function MailServerForm({ smtp, onClose }: SettingsView & { onClose: () => void }): ReactNode {
  const saved: Record<string, unknown> = { ...smtp, ...smtp?.oauth };
  const [provider, setProvider] = useState(String(saved.provider ?? 'password'));
  const [edits, setEdits] = useState<Record<string, string>>({});
  const keys = LOGINS.find(({ id }) => id === provider)?.keys ?? [];
  const typed = (key: string): string => edits[key] ?? String(saved[key] ?? '');

  const save = (): Promise<unknown> => {
    const given = Object.fromEntries(keys.filter(typed).map((key) => [key, typed(key)]));
    const login = provider === 'password' ? given : { oauth: { provider, ...given } };
    return send('PUT', SETTINGS_PATH, { smtp: { username: typed('username'), from: typed('from'), ...login } });
  };

  return (
    <Confirm title="Mail server" verb="Save" labels={LABELS_BY_PATH} act={save} onClose={onClose}>
      <Labelled label="Server">
        {(control) => (
          <select {...control} value={provider} onChange={({ target }) => setProvider(target.value)}>
            {LOGINS.map(({ id, label }) => (
              <option key={id} value={id}>
                {label}
              </option>
            ))}
          </select>
        )}
      </Labelled>
      {Object.entries(LABELS)
        .filter(([key]) => [...keys, 'username', 'from'].includes(key))
        .map(([key, label]) => (
          <Labelled key={key} label={label}>
            {(control) => (
              <input
                {...control}
                type={SECRETS.includes(key) ? 'password' : 'text'}
                autoComplete={SECRETS.includes(key) ? 'new-password' : 'off'}
                autoCapitalize="none"
                placeholder={saved[`${key}Configured`] ? KEPT : undefined}
                value={typed(key)}
                onChange={({ target }) => setEdits({ ...edits, [key]: target.value })}
              />
            )}
          </Labelled>
        ))}
    </Confirm>
  );
}
