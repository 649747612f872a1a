import { type ReactNode, useRef } from 'react';
import { keyOf, type ReviewFile } from '../../../../src/services/review/change.ts';
import { Badge } from '../../components/Badge.tsx';
import { type Jump, useReviewing } from '../context.ts';
import { revealed } from '../diff/Code.tsx';
import { type DraftComment, useDraft } from '../drafts.ts';
import { Threads } from '../Threads.tsx';
import { useJump } from './use-jump.ts';

/** Unsent comments on files that the comparison leaves out. They would be sent, so they must be on the page. */
export function CommentsElsewhere({ files, jump }: { files: readonly ReviewFile[]; jump?: Jump }): ReactNode {
  const { drafts, span } = useReviewing();
  const comments = useDraft(drafts, (draft) => draft.comments);
  const shown = new Set(comments.length > 0 ? files.map(keyOf) : []);
  const others = comments.filter(({ file, round }) => round <= span.to && !shown.has(file));
  return [...new Set(others.map(({ file }) => file))].map((key) => (
    <Card key={key} comments={others.filter(({ file }) => file === key)} jump={jump?.file === key ? jump : undefined} />
  ));
}

function Card({ comments, jump }: { comments: readonly DraftComment[]; jump?: Jump }): ReactNode {
  const ref = useRef<HTMLElement>(null);
  useJump(ref, jump, () => {});
  const path = comments[0]?.path ?? '';
  return (
    <section ref={ref} className="file" aria-label={path}>
      <header className="file-header">
        <h3 className="mono">{revealed(path)}</h3>
        <Badge>Not in this comparison</Badge>
      </header>
      <div className="file-body">
        <Threads threads={comments.map(({ id, quote }) => ({ id, count: quote.length }))} isLoose />
      </div>
    </section>
  );
}
