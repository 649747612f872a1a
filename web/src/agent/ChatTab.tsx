import './agent.css';
import { MessagesSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import type { ChatMessage, StepMessages } from '../../../src/http/schemas/agent.ts';
import { segments } from '../api/client.ts';
import { useLive } from '../api/queries.ts';
import { Limited } from '../components/Limited.tsx';
import { Empty, Loaded } from '../components/States.tsx';
import { useRun } from '../run/context.ts';
import { allNodes, DIRECTOR } from '../run/nodes.ts';
import { Message } from './Message.tsx';
import { PromptGrowth } from './PromptGrowth.tsx';

const NO_MESSAGES = <Empty icon={MessagesSquare} title="No messages yet" />;

export function ChatTab(): ReactNode {
  const { run, path } = useRun();
  const [params, setParams] = useSearchParams();
  const chatting = allNodes(run).flatMap((node) => (node.hasMessages ? node.nodeId : []));
  const steps = [...new Set(run.type === 'agent' ? [DIRECTOR, ...chatting] : chatting)];
  const step = params.get('step') ?? steps[0];
  const query = useLive<StepMessages>(step && path + segments`/steps/${step}/messages`);
  if (!step) return NO_MESSAGES;
  return (
    <>
      {steps.length > 1 && (
        <label className="row">
          Conversation of
          <select value={step} onChange={({ target }) => setParams({ step: target.value }, { replace: true })}>
            {steps.map((name) => (
              <option key={name} value={name}>
                {name === DIRECTOR ? 'the agent' : name}
              </option>
            ))}
          </select>
        </label>
      )}
      <Loaded query={query}>{({ messages }) => <Conversation messages={messages} />}</Loaded>
    </>
  );
}

function Conversation({ messages }: { messages: readonly ChatMessage[] }): ReactNode {
  if (messages.length === 0) return NO_MESSAGES;
  const toolNames = new Map(messages.flatMap(({ toolCalls = [] }) => toolCalls.map(({ id, name }) => [id, name])));
  let turn = 0;
  const entries = messages.map((message, index) => ({
    message,
    index,
    turn: message.role === 'assistant' ? ++turn : turn,
  }));
  const turns = entries.flatMap(({ message: { metadata }, turn }) =>
    metadata?.promptTokens === undefined ? [] : { turn, ...metadata, promptTokens: metadata.promptTokens },
  );
  return (
    <div className="agent-columns">
      <section className="card clipped" aria-label="Messages">
        <Limited items={entries} className="messages">
          {({ message, index, turn }) => (
            <Message key={index} message={message} turn={turn} tool={toolNames.get(message.toolCallId ?? '')} />
          )}
        </Limited>
      </section>
      {turns.length > 0 && <PromptGrowth turns={turns} />}
    </div>
  );
}
