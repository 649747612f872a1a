import './notifications.css';
import { Send } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { ChannelView, RulesView, TestView } from '../../../src/http/notifications/schemas.ts';
import { send } from '../api/client.ts';
import { useAction, useLive } from '../api/queries.ts';
import { Button } from '../components/Button.tsx';
import { Loaded, Notice } from '../components/States.tsx';
import { inScreenWords } from '../format/messages.ts';
import { useWorkflow } from '../workflows/context.ts';
import { ScopeRules } from './Rules.tsx';
import { Section } from './Section.tsx';

export function WorkflowRulesTab(): ReactNode {
  const path = `${useWorkflow().path}/notifications`;
  const query = useLive<RulesView>(path);
  const channels = useLive<{ channels: ChannelView[] }>('/notification-channels').data?.channels;
  const test = useAction(() => send<{ results: TestView[] }>('POST', `${path}/test`));
  const actions = (
    <Button icon={Send} busy={test.isPending} onClick={() => test.mutate()}>
      Send test
    </Button>
  );
  return (
    <div className="stack notifications">
      <Section title="Rules" actions={actions}>
        <Loaded query={query}>
          {(rules) => <ul className="plain-list">{channels && <ScopeRules rules={rules} channels={channels} />}</ul>}
        </Loaded>
      </Section>
      {test.error && <Notice tone="danger">{test.error.message}</Notice>}
      {test.data?.results.length === 0 && <Notice>No rule sends this workflow’s events anywhere.</Notice>}
      {test.data?.results.map(({ channelId, name, error }) => (
        <Notice key={channelId} tone={error ? 'danger' : 'success'}>
          {name}: {error ? inScreenWords(error) : 'the test was delivered.'}
        </Notice>
      ))}
      <p className="muted">
        Channels and the wider rules are under <Link to="/notifications">Notifications</Link>.
      </p>
    </div>
  );
}
