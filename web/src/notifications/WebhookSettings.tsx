import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { WebhookView } from '../../../src/http/webhooks/schemas.ts';
import { send } from '../api/client.ts';
import { useAction } from '../api/queries.ts';
import { Badge } from '../components/Badge.tsx';
import { Button, IconButton } from '../components/Button.tsx';
import { Confirm } from '../components/Confirm.tsx';
import { Ago } from '../components/Time.tsx';
import { Copyable } from './Copyable.tsx';
import { Entry, Section } from './Section.tsx';

export interface Issued {
  readonly token?: string;
  readonly hmacSecret?: string;
}

interface WebhookProps {
  readonly path: string;
  readonly webhook: WebhookView;
  readonly onIssued: (issued: Issued) => void;
}

/** By the `authMode` and the `enforcementMode` that each stands for. */
const PROOFS: Record<string, string> = {
  'token_only strict': 'The token',
  'hmac_only strict': 'A signature, as GitHub sends it',
  'token_and_hmac strict': 'The token and a signature',
  'token_and_hmac observe': 'The token; a bad signature is only logged',
};

export function WebhookSettings({ path, webhook, onIssued }: WebhookProps): ReactNode {
  const { url, enabled, authMode, hmac, tokenPrefix, lastUsedAt } = webhook;
  const [dialog, setDialog] = useState<'proof' | 'token' | 'secret' | 'delete'>();
  const close = (): void => setDialog(undefined);
  const toggle = useAction(() => send('POST', `${path}/toggle`, { enabled: !enabled }));
  const replace = (route: string) => async (): Promise<void> => onIssued(await send<Issued>('POST', path + route));
  const actions = (
    <>
      <IconButton icon={Trash2} label="Delete the webhook" onClick={() => setDialog('delete')} />
      <Button busy={toggle.isPending} onClick={() => toggle.mutate()}>
        {enabled ? 'Disable' : 'Enable'}
      </Button>
    </>
  );
  return (
    <Section title="Webhook" actions={actions}>
      <ul className="plain-list">
        <Entry>
          <div className="row wrap">
            <strong>POST to</strong>
            {!enabled && <Badge tone="warning">Disabled</Badge>}
          </div>
          <Copyable label="the URL" text={url} />
          <p className="muted small">
            Steps read the JSON body from <code>$WEBHOOK_PAYLOAD_FILE</code>.{' '}
            {lastUsedAt ? (
              <>
                Last used <Ago at={lastUsedAt} />.
              </>
            ) : (
              'Not used yet.'
            )}
          </p>
          {toggle.error && <p className="setting-error small">{toggle.error.message}</p>}
        </Entry>
        <Entry actions={<Button onClick={() => setDialog('proof')}>Change</Button>}>
          <strong>A request must carry</strong>
          <p className="muted small">{PROOFS[`${authMode} ${hmac.enforcementMode}`]}</p>
        </Entry>
        {authMode !== 'hmac_only' && (
          <Entry actions={<Button onClick={() => setDialog('token')}>Replace token</Button>}>
            <strong>Token</strong>
            <code className="muted">Authorization: Bearer {tokenPrefix}…</code>
          </Entry>
        )}
        {hmac.enabled && (
          <Entry actions={<Button onClick={() => setDialog('secret')}>Replace secret</Button>}>
            <strong>Signature</strong>
            <p className="muted small">
              The body’s HMAC-SHA256, as <code>{hmac.format}</code> in <code>{hmac.headerName}</code> or{' '}
              <code>X-Hub-Signature-256</code>.
            </p>
          </Entry>
        )}
      </ul>
      {dialog === 'proof' && <ProofForm path={path} webhook={webhook} onIssued={onIssued} onClose={close} />}
      {(dialog === 'token' || dialog === 'secret') && (
        <Confirm
          title={`Replace the ${dialog}`}
          verb="Replace"
          danger
          act={replace(dialog === 'token' ? '/regenerate' : '/hmac/regenerate')}
          onClose={close}
        >
          <p>The present one stops working at once.</p>
        </Confirm>
      )}
      {dialog === 'delete' && (
        <Confirm title="Delete the webhook" verb="Delete" danger act={() => send('DELETE', path)} onClose={close}>
          <p>Nothing will be able to start runs through it.</p>
        </Confirm>
      )}
    </Section>
  );
}

function ProofForm({ path, webhook, onIssued, onClose }: WebhookProps & { onClose: () => void }): ReactNode {
  const [proof, setProof] = useState(`${webhook.authMode} ${webhook.hmac.enforcementMode}`);
  const save = async (): Promise<void> => {
    const [authMode, enforcementMode] = proof.split(' ');
    const verb = authMode === 'token_only' ? 'disable' : webhook.hmac.enabled ? 'configure' : 'enable';
    onIssued(await send<Issued>('POST', `${path}/hmac/${verb}`, { authMode, enforcementMode }));
  };
  return (
    <Confirm title="A request must carry" verb="Save" act={save} onClose={onClose}>
      {Object.entries(PROOFS).map(([value, label]) => (
        <label key={value} className="row">
          <input type="radio" name="proof" checked={value === proof} onChange={() => setProof(value)} />
          {label}
        </label>
      ))}
    </Confirm>
  );
}
