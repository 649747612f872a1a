import './agent.css';
import { MessagesSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import type { ChatMessage, StepMessages } from '../../../src/api/schemas/agent.ts';
import type { Node } from '../../../src/api/schemas/nodes.ts';
import { segments, withQuery } from '../api/client.ts';
import { useLive } from '../api/queries.ts';
import { Limited } from '../components/Limited.tsx';
import { Empty, Loaded, Loading, Notice } from '../components/States.tsx';
import { inScreenWords } from '../format/messages.ts';
import { DIRECTOR, stepTitle } from '../format/names.ts';
import { useChosenAttempt, useChosenStep } from '../run/chosen.ts';
import { useRun } from '../run/context.ts';
import { allNodes, chatLink, isChatting } from '../run/nodes.ts';
import { Attempts } from '../run/steps/Attempts.tsx';
import { Message } from './Message.tsx';
import { PromptGrowth } from './PromptGrowth.tsx';

const NO_MESSAGES = <Empty icon={MessagesSquare} title="No messages" />;

export function ChatTab(): ReactNode {
  const { run } = useRun();
  const [, setParams] = useSearchParams();
  const chatting = allNodes(run).filter(isChatting);
  const node = useChosenStep(chatting.find(({ nodeId }) => nodeId === DIRECTOR) ?? chatting[0]);
  if (!node) return chatting.length > 0 ? <Loading /> : NO_MESSAGES;
  const steps = [...new Set([...chatting, node].map(({ nodeId }) => nodeId))];
  return (
    <>
      {steps.length > 1 && (
        <label className="row">
          Conversation of
          <select value={node.nodeId} onChange={({ target }) => setParams({ step: target.value }, { replace: true })}>
            {steps.map((id) => (
              <option key={id} value={id}>
                {stepTitle(id)}
              </option>
            ))}
          </select>
        </label>
      )}
      <StepChat key={node.nodeId} node={node} />
    </>
  );
}

/** Each attempt of a chat step has a conversation of its own. An agent DAG has one, which goes on through them all. */
function StepChat({ node }: { node: Node }): ReactNode {
  const { path } = useRun();
  const chosen = useChosenAttempt(node);
  const attempt = node.nodeId === DIRECTOR ? undefined : chosen;
  const route = withQuery(segments`/steps/${node.nodeId}/messages`, { attempt: attempt?.number });
  const query = useLive<StepMessages>(path + route);
  return (
    <>
      {attempt && node.attempts.length > 1 && (
        <Attempts node={node} shown={attempt} linkTo={(number) => chatLink(path, node.nodeId, number)} />
      )}
      {attempt?.error && (
        <Notice tone="danger">
          <div className="verbatim">{inScreenWords(attempt.error)}</div>
        </Notice>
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
        <Limited items={entries} notable={entries.slice(-10)} className="messages">
          {({ message, index, turn }) => (
            <Message key={index} message={message} turn={turn} tool={toolNames.get(message.toolCallId ?? '')} />
          )}
        </Limited>
      </section>
      {turns.length > 0 && <PromptGrowth turns={turns} />}
    </div>
  );
}
