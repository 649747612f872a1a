import { Send } from 'lucide-react';
import { type FormEvent, type ReactNode, useId, useState } from 'react';
import type { Node } from '../../../../src/api/schemas/nodes.ts';
import { send } from '../../api/client.ts';
import { useAction } from '../../api/queries.ts';
import { useCan } from '../../api/session.ts';
import { Button } from '../../components/Button.tsx';
import { Notice } from '../../components/States.tsx';
import { submitOnModEnter } from '../../review/decision/use-decision-keys.ts';
import { useRun } from '../context.ts';

/** Gives a message to the step's coding agent. A draft stays in sight even if the agent ends meanwhile. */
export function MessageBox({ node }: { node: Node }): ReactNode {
  const { path } = useRun();
  const id = useId();
  const [text, setText] = useState('');
  const telling = useAction((message: string) =>
    send('POST', `${path}/tell`, { text: message, stepName: node.nodeId }),
  );
  if (!useCan('run') || (node.messageArrival === undefined && text === '')) return null;
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    if (text.trim() === '' || telling.isPending) return;
    telling.mutate(text, { onSuccess: () => setText((now) => (now === text ? '' : now)) });
  };
  return (
    <form className="field" onSubmit={submit} onKeyDown={submitOnModEnter}>
      <label htmlFor={id}>Message to the agent</label>
      <textarea
        id={id}
        rows={2}
        aria-describedby={`${id}-arrival`}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <div className="row">
        <span id={`${id}-arrival`} className="grow muted small">
          {node.messageArrival ?? 'The agent is not working now.'}
        </span>
        <Button type="submit" icon={Send} busy={telling.isPending} disabled={text.trim() === ''}>
          Send
        </Button>
      </div>
      {telling.error && <Notice tone="danger">{telling.error.message}</Notice>}
    </form>
  );
}
