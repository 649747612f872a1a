import { ArrowDown, ArrowUp, UnfoldVertical } from 'lucide-react';
import type { ReactNode } from 'react';
import { counted } from '../../format/numbers.ts';
import type { Gap, Range } from './rows.ts';

const STEP = 20;

/** Without `reveal` the lines are not known, as in a patch. */
export function GapRow({ gap, reveal }: { gap: Gap; reveal?: (range: Range) => void }): ReactNode {
  const { first, last, heading } = gap;
  const isBounded = Number.isFinite(last);
  const count = isBounded ? counted(last - first + 1, 'unchanged line') : 'the rest of the file';
  const step = (label: string, icon: ReactNode, range: Range): ReactNode =>
    last - first >= 2 * STEP && (
      <button type="button" aria-label={label} title={label} onClick={() => reveal?.(range)}>
        {icon}
      </button>
    );
  return (
    <div className="gap">
      {reveal ? (
        <>
          <button type="button" onClick={() => reveal([first, last])}>
            <UnfoldVertical /> Show {count}
          </button>
          {first > 1 && step(`Show the next ${STEP} lines`, <ArrowDown />, [first, first + STEP - 1])}
          {isBounded && step(`Show the ${STEP} lines before`, <ArrowUp />, [last - STEP + 1, last])}
        </>
      ) : (
        <span>{count}</span>
      )}
      <code className="truncate">{heading}</code>
    </div>
  );
}
