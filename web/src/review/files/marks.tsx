import type { ReactNode } from 'react';
import type { ReviewFile, Span } from '../../../../src/services/review/change.ts';
import type { Tone } from '../../components/Badge.tsx';

/** A test that was changed or deleted may now pass for the wrong reason. */
export function isTouchedTest({ role, change }: ReviewFile): boolean {
  return role === 'test' && change !== 'added' && change !== 'unchanged';
}

/** What the reader should know of a file before opening it. */
export function marksOf(file: ReviewFile, { from }: Span): { text: string; tone: Tone }[] {
  const { role, change, origin } = file;
  const marks: [when: boolean, text: string, tone: Tone][] = [
    [change === 'missing', 'Missing', 'danger'],
    [change === 'unchanged', from > 0 ? `Same as in round ${from}` : 'Unchanged', 'neutral'],
    [change === 'added' && (origin !== 'artifact' || from > 0), role === 'test' ? 'New test' : 'New', 'success'],
    [file.isEdited === true, 'Renamed and changed', 'warning'],
    [change === 'deleted', role === 'test' ? 'Test deleted' : 'Deleted', 'danger'],
    [isTouchedTest(file) && change !== 'deleted', 'Test changed', 'warning'],
    [role === 'lock', 'Lock file', 'neutral'],
    [role === 'generated', 'Generated', 'neutral'],
  ];
  return marks.filter(([when]) => when).map(([, text, tone]) => ({ text, tone }));
}

export function LineCounts({ added, removed }: { added: number; removed: number }): ReactNode {
  if (added + removed === 0) return null;
  return (
    <span className="line-counts">
      {added > 0 && <span className="added">+{added.toLocaleString('en')}</span>}
      {removed > 0 && <span className="removed">−{removed.toLocaleString('en')}</span>}
    </span>
  );
}
