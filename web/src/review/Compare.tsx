import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { keyOf, type ReviewFile, type Span } from '../../../src/services/review/change.ts';
import type { Review } from '../../../src/services/review/review.ts';
import { counted } from '../format/numbers.ts';
import { RoundActions } from '../workspace/RoundActions.tsx';
import { type Layout, useReviewing } from './context.ts';
import { useDraft } from './drafts.ts';
import { LineCounts } from './files/marks.tsx';
import { Segmented } from './Segmented.tsx';

interface CompareProps {
  readonly review: Review;
  readonly files: readonly ReviewFile[];
  readonly onSpan: (span: Span) => void;
  readonly layout: Layout;
  readonly onLayout: (layout: Layout) => void;
}

/** Which two rounds are compared, how much that is, and how much of it has been read. */
export function Compare({ review, files, onSpan, layout, onLayout }: CompareProps): ReactNode {
  const { span, drafts } = useReviewing();
  const changed = files.filter(({ change }) => change !== 'unchanged' && change !== 'missing');
  const viewed = useDraft(drafts, (draft) => changed.filter((file) => draft.viewed[keyOf(file)] === file.hash).length);
  const sum = (side: 'added' | 'removed'): number => changed.reduce((total, file) => total + file[side], 0);
  const options = (rounds: Review['rounds'], marked?: number): ReactNode =>
    rounds.map(({ number, outdated, outdatedBy }) => (
      <option key={number} value={number}>
        Round {number}
        {outdatedBy ? ', approved' : outdated && ', outdated'}
        {number === marked ? ' (your last review)' : ''}
      </option>
    ));
  const compareTo = (to: number): void =>
    onSpan({ from: Math.min(span.from, review.rounds[to - 1]?.basedOn ?? 0), to });
  return (
    <div className="compare">
      <h2>{span.from > 0 ? 'Changes since' : review.rounds.length > 1 ? 'Everything since' : 'Evidence'}</h2>
      {review.rounds.length > 1 && (
        <span className="row">
          <select
            aria-label="Compare from"
            value={span.from}
            onChange={(event) => onSpan({ ...span, from: Number(event.target.value) })}
          >
            <option value={0}>The start of the work</option>
            {options(review.rounds.slice(0, span.to - 1), review.lastReviewed)}
          </select>
          <ArrowRight className="muted" />
          <select aria-label="Compare to" value={span.to} onChange={(event) => compareTo(Number(event.target.value))}>
            {options(review.rounds)}
          </select>
        </span>
      )}
      <span className="row grow small">
        <LineCounts added={sum('added')} removed={sum('removed')} />
      </span>
      {changed.length > 0 && (
        <span className="row small muted">
          <progress value={viewed} max={changed.length} aria-label="Files viewed" />
          {viewed} of {counted(changed.length, 'file')} viewed
        </span>
      )}
      <RoundActions review={review} />
      {changed.some(({ added, removed }) => added > 0 && removed > 0) && (
        <Segmented
          label="Layout"
          options={['Unified', 'Split']}
          chosen={Number(layout === 'split')}
          onChange={(index) => onLayout(index === 1 ? 'split' : 'unified')}
        />
      )}
    </div>
  );
}
