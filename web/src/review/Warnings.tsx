import type { ReactNode } from 'react';
import { keyOf, type ReviewFile } from '../../../src/services/review/change.ts';
import type { Review, ReviewRound } from '../../../src/services/review/review.ts';
import { Notice } from '../components/States.tsx';
import { counted } from '../format/numbers.ts';
import { Denials } from '../usage/Denials.tsx';
import { Told } from '../usage/Told.tsx';
import type { Jump } from './context.ts';
import { isTouchedTest } from './files/marks.tsx';
import { Launches } from './Launches.tsx';
import { LessonsHad } from './Lessons.tsx';

const MOST_NAMED = 6;

interface WarningsProps {
  readonly round: ReviewRound;
  readonly limitsReached: Review['limitsReached'];
  readonly files: readonly ReviewFile[];
  readonly problems: readonly string[];
  readonly onJump: (jump: Jump) => void;
}

/** What a reviewer should know before they trust the evidence. */
export function Warnings({ round, limitsReached, files, problems, onJump }: WarningsProps): ReactNode {
  const named = (lead: (count: number) => string, chosen: readonly ReviewFile[]): ReactNode =>
    chosen.length > 0 && (
      <Notice tone="warning">
        <strong>{lead(chosen.length)}:</strong>
        {chosen.slice(0, MOST_NAMED).map((file) => (
          <button
            key={keyOf(file)}
            type="button"
            className="link-button mono"
            onClick={() => onJump({ file: keyOf(file) })}
          >
            {file.path}
          </button>
        ))}
        {chosen.length > MOST_NAMED && ` and ${chosen.length - MOST_NAMED} more`}
      </Notice>
    );
  const tests = files.filter(isTouchedTest);
  return (
    <div className="warnings">
      {round.notes.map((note) => (
        <Notice key={note}>
          <span className="verbatim">{note}</span>
        </Notice>
      ))}
      {round.warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          <span className="verbatim">{warning}</span>
        </Notice>
      ))}
      {limitsReached.map(({ step, attempts }) => (
        <Notice key={step} tone="warning">
          <strong>Limit reached, check not passed:</strong> <code>{step}</code> stopped after{' '}
          {counted(attempts, 'attempt')}.
        </Notice>
      ))}
      {round.noFilesChanged && (
        <Notice tone="warning">
          <strong>No files changed</strong> in the code between rounds {round.basedOn} and {round.number}.
        </Notice>
      )}
      {!round.noFilesChanged && round.idleSteps.length > 0 && (
        <Notice tone="warning">
          <strong>No files changed</strong> by <code>{round.idleSteps.join(', ')}</code> in this round.
        </Notice>
      )}
      <Denials denials={round.denials} />
      <Told messages={round.told} />
      {named(
        (count) => `${counted(count, 'test file')} deleted`,
        tests.filter(({ change }) => change === 'deleted'),
      )}
      {named(
        (count) => `${counted(count, 'test file')} changed`,
        tests.filter(({ change }) => change !== 'deleted'),
      )}
      {named(
        (count) => `${counted(count, 'listed file')} missing`,
        files.filter(({ change }) => change === 'missing'),
      )}
      {problems.map((problem) => (
        <Notice key={problem} tone="warning">
          <strong>Evidence is incomplete:</strong> {problem}
        </Notice>
      ))}
      <Launches round={round} />
      <LessonsHad lessons={round.lessons} />
    </div>
  );
}
