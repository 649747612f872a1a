import './notifications.css';
import { Webhook as WebhookIcon } from 'lucide-react';
import { type ReactNode, use, useState } from 'react';
import type { WebhookView } from '../../../src/http/webhooks/schemas.ts';
import { send } from '../api/client.ts';
import { useAction, useLive } from '../api/queries.ts';
import { SessionContext } from '../api/session.ts';
import { Button } from '../components/Button.tsx';
import { Empty, Loaded, Notice } from '../components/States.tsx';
import { useWorkflow } from '../workflows/context.ts';
import { Copyable } from './Copyable.tsx';
import { type Issued, WebhookSettings } from './WebhookSettings.tsx';

export function WebhookTab(): ReactNode {
  const { path, fileName } = useWorkflow();
  const isAvailable = use(SessionContext)?.mode === 'builtin';
  const query = useLive<{ webhooks: WebhookView[] }>(isAvailable ? '/webhooks' : undefined);
  const [issued, setIssued] = useState<Issued>({});
  const create = useAction(async () => setIssued(await send<Issued>('POST', `${path}/webhook`)));
  if (!isAvailable) {
    return (
      <Empty icon={WebhookIcon} title="Webhooks are off">
        <p>
          They need <code>auth.mode: builtin</code>.
        </p>
      </Empty>
    );
  }
  return (
    <Loaded query={query}>
      {({ webhooks }) => {
        const webhook = webhooks.find(({ dagName }) => dagName === fileName);
        return (
          <div className="stack notifications">
            {webhook && <ShownOnce label="token" text={issued.token} />}
            {webhook?.hmac.enabled && <ShownOnce label="secret" text={issued.hmacSecret} />}
            {create.error && !issued.token && (
              <Notice tone="danger">
                {webhook
                  ? 'The webhook exists, but its token did not reach this page. Replace the token to get one.'
                  : create.error.message}
              </Notice>
            )}
            {webhook ? (
              <WebhookSettings
                path={`${path}/webhook`}
                webhook={webhook}
                onIssued={(fresh) => setIssued({ ...issued, ...fresh })}
              />
            ) : (
              <div className="card">
                <Empty icon={WebhookIcon} title="No webhook">
                  <p>With one, GitHub or any other service can start a run of this workflow.</p>
                  <Button variant="primary" busy={create.isPending} onClick={() => create.mutate()}>
                    Create webhook
                  </Button>
                </Empty>
              </div>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}

function ShownOnce({ label, text }: { label: string; text?: string }): ReactNode {
  if (!text) return null;
  return (
    <Notice tone="success">
      <strong>Copy the {label} now.</strong> It is not shown again.
      <Copyable label={`the ${label}`} text={text} />
    </Notice>
  );
}
