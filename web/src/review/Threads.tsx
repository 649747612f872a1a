import type { PlacedFinding } from '../../../src/run/views/checks-view.ts';
import { Remember } from './Lessons.tsx';
import './threads.css';
import { Pencil, Trash2 } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from 'react';
import { isOfWorkspace, type PlacedComment } from '../../../src/services/review/change.ts';
import { citationOf, type LineComment } from '../../../src/services/review/comments/line-comments.ts';
import { Badge } from '../components/Badge.tsx';
import { Button, IconButton } from '../components/Button.tsx';
import type { Thread } from './commenting.ts';
import { useReviewing } from './context.ts';
import { anchorOf } from './diff/rows.ts';
import { useDraft } from './drafts.ts';

/** Loose threads are not beside their lines, so they quote them. */
export function Threads({ threads, isLoose = false }: { threads: readonly Thread[]; isLoose?: boolean }): ReactNode {
  if (threads.length === 0) return null;
  return (
    <div className="threads">
      {threads.map(({ id, earlier, findings }) =>
        findings ? (
          <Findings key={id} id={id} findings={findings} />
        ) : earlier ? (
          <Earlier key={id} id={id} placed={earlier} isLoose={isLoose} />
        ) : (
          <Unsent key={id} id={id} isLoose={isLoose} />
        ),
      )}
    </div>
  );
}

function Quote({ comment }: { comment: LineComment }): ReactNode {
  const text = comment.quote.join('\n');
  return <pre className="quote verbatim">{comment.quote.length === 1 ? text.trim() : text}</pre>;
}

function linesOf({ line, quote, removed }: LineComment): string {
  const numbers = quote.length > 1 ? `lines ${line}–${line + quote.length - 1}` : `line ${line}`;
  return removed ? `removed ${numbers}` : numbers;
}

function Earlier({ id, placed, isLoose }: { id: string; placed: PlacedComment; isLoose: boolean }): ReactNode {
  const { span } = useReviewing();
  const { round, by, comment, place } = placed;
  const [changed, same] = comment.removed ? ['Put back', 'Still removed'] : ['Changed since', 'Not changed'];
  return (
    <article className="thread" data-thread={id} tabIndex={-1} aria-label={`Comment from round ${round}`}>
      <header className="row wrap small">
        <strong className="truncate">{by}</strong>
        <span className="muted grow">
          round {round}, {linesOf(comment)}
        </span>
        {round < span.to && (
          <Badge tone={place.isChanged ? 'success' : 'warning'}>{place.isChanged ? changed : same}</Badge>
        )}
      </header>
      {(place.isChanged || comment.removed || isLoose) && <Quote comment={comment} />}
      <p className="verbatim">{comment.text}</p>
    </article>
  );
}

function Findings({ id, findings }: { id: string; findings: readonly PlacedFinding[] }): ReactNode {
  return findings.map(({ critic, line, message }) => (
    <article key={critic + message} className="thread" data-thread={id} tabIndex={-1} aria-label="Critic's finding">
      <header className="row small">
        <strong className="truncate">{critic}</strong>
        <span className="muted grow">{line && `line ${line}`}</span>
        <Badge tone="info">Critic</Badge>
      </header>
      <p className="verbatim">{message}</p>
    </article>
  ));
}

function Unsent({ id, isLoose }: { id: string; isLoose: boolean }): ReactNode {
  const { drafts } = useReviewing();
  const comment = useDraft(drafts, ({ comments }) => comments.find((each) => each.id === id));
  const isEditing = useDraft(drafts, ({ editing }) => editing === id);
  const ref = useRef<HTMLElement>(null);
  useEffect(() => {
    // One that was open before a reload must not pull the page down to itself.
    const field =
      isEditing && navigator.userActivation?.isActive !== false ? ref.current?.querySelector('textarea') : null;
    field?.focus();
    field?.setSelectionRange(field.value.length, field.value.length);
  }, [isEditing]);
  if (!comment) return null;

  const leave = (change: () => void): void => {
    const anchor = anchorOf(comment.line + comment.quote.length - 1, comment.removed);
    ref.current?.closest('[data-file]')?.querySelector<HTMLElement>(`[data-anchor="${anchor}"]`)?.focus();
    change();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const ends = event.key === 'Escape' || (event.key === 'Enter' && (event.ctrlKey || event.metaKey));
    if (ends && !event.nativeEvent.isComposing) leave(() => drafts.edit());
  };
  return (
    <article ref={ref} className="thread unsent" data-thread={id} tabIndex={-1} aria-label="Unsent comment">
      <header className="row small">
        <Badge tone="accent">Unsent</Badge>
        <span className="muted grow">{linesOf(comment)}</span>
        {!isEditing && <IconButton icon={Pencil} label="Edit comment" onClick={() => drafts.edit(id)} />}
        <IconButton icon={Trash2} label="Delete comment" onClick={() => leave(() => drafts.remove(id))} />
      </header>
      {isLoose && <Quote comment={comment} />}
      {isEditing ? (
        <>
          <textarea
            aria-label={`Your comment on ${citationOf(comment)}`}
            placeholder="What should change here?"
            value={comment.text}
            onChange={(event) => drafts.change(id, { text: event.target.value })}
            onKeyDown={onKeyDown}
          />
          <footer className="row">
            <span className="muted small grow">Kept as you type, and sent when you request changes.</span>
            <Button onClick={() => leave(() => drafts.edit())}>
              Done <kbd aria-hidden>Esc</kbd>
            </Button>
          </footer>
        </>
      ) : (
        <p className="verbatim">{comment.text}</p>
      )}
      <Remember
        subject={`the comment on ${citationOf(comment)}`}
        scope={comment.lessonScope}
        defaultScope={isOfWorkspace(comment.file) ? comment.path : ''}
        onChange={(lessonScope) => drafts.change(id, { lessonScope })}
      />
    </article>
  );
}
