import { Bot, CornerDownRight, Settings2, User, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ChatMessage } from '../../../src/api/schemas/agent.ts';
import { AnsiText } from '../components/AnsiText.tsx';
import { CodeBlock, Fold } from '../components/Fold.tsx';
import { Markdown } from '../components/Markdown.tsx';
import { counted } from '../format/numbers.ts';

const ICONS = { system: Settings2, user: User, assistant: Bot, tool: CornerDownRight };
const FOLDED_BEYOND = 1500;

export function Message({ message, turn, tool }: { message: ChatMessage; turn: number; tool?: string }): ReactNode {
  const { role, content, toolCalls = [], metadata = {} } = message;
  const { provider, model, promptTokens, completionTokens = 0, cachedTokens } = metadata;
  const Icon = ICONS[role];
  const titles = { system: 'System', user: 'User', assistant: `Turn ${turn}`, tool: `Result of ${tool ?? 'a call'}` };
  const body =
    role === 'tool' || role === 'system' ? (
      <CodeBlock>
        <AnsiText text={content} />
      </CodeBlock>
    ) : (
      <Markdown text={content} breaks />
    );
  const folded = role === 'system' || (role === 'tool' && content.length > FOLDED_BEYOND);
  return (
    <li className={`message ${role}`}>
      <Icon />
      <div className="trail-entry">
        <div className="row wrap">
          <h2>{titles[role]}</h2>
          <span className="muted small grow message-model">{[provider, model].filter(Boolean).join(' / ')}</span>
          {promptTokens !== undefined && (
            <span className="muted small">
              {promptTokens.toLocaleString('en')} in
              {cachedTokens ? ` (${cachedTokens.toLocaleString('en')} cached)` : ''} ·{' '}
              {completionTokens.toLocaleString('en')} out
            </span>
          )}
        </div>
        {content && (folded ? <Fold summary={counted(content.length, 'character')}>{body}</Fold> : body)}
        {toolCalls.map(({ id, name, arguments: args }) => (
          <p key={id} className="message-call">
            <Wrench />
            <code className="verbatim">
              <strong>{name}</strong> {args !== '{}' && args}
            </code>
          </p>
        ))}
      </div>
    </li>
  );
}
