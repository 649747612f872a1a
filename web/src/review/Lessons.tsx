import './lessons.css';
import type { ReactNode } from 'react';
import type { LessonChoice } from '../../../src/run/lessons/lessons.ts';
import { Fold } from '../components/Fold.tsx';
import { counted } from '../format/numbers.ts';
import { useReviewing } from './context.ts';

interface RememberProps {
  /** What it is a tick on, for a screen reader. */
  readonly subject: string;
  /** The path that the lesson is for, or empty for everywhere. Absent while it is not ticked. */
  readonly scope: string | undefined;
  readonly defaultScope?: string;
  readonly onChange: (scope: string | undefined) => void;
}

/** The tick that makes a note or a line comment a lesson. */
export function Remember({ subject, scope, defaultScope = '', onChange }: RememberProps): ReactNode {
  if (!useReviewing().keepsLessons) return null;
  return (
    <div className="remember row small">
      <label className="row" title="Keeps it in .reprise/lessons/, for the agents of later runs">
        <input
          type="checkbox"
          aria-label={`Remember ${subject}`}
          checked={scope !== undefined}
          onChange={({ target }) => onChange(target.checked ? defaultScope : undefined)}
        />
        Remember
      </label>
      {scope !== undefined && (
        <input
          aria-label={`File, directory or glob to remember ${subject} for`}
          placeholder="for every file"
          spellCheck={false}
          value={scope}
          onChange={({ target }) => onChange(target.value)}
        />
      )}
    </div>
  );
}

/** The lessons that the agents had on the way to a round, and those that they did not. */
export function LessonsHad({ lessons: { given, leftOut } }: { lessons: LessonChoice }): ReactNode {
  if (given.length + leftOut.length === 0) return null;
  const missed = leftOut.length > 0 ? `, and ${leftOut.length} left out` : '';
  return (
    <Fold summary={`${counted(given.length, 'lesson')} given to agents${missed}`}>
      <ul className="lessons">
        {given.map(({ file, text, paths }) => (
          <li key={file}>
            <p className="verbatim">{text}</p>
            <p className="small muted">
              {file}
              {paths && `, for ${paths.join(', ')}`}
            </p>
          </li>
        ))}
        {leftOut.map(({ file, reason }) => (
          <li key={file}>
            <code>{file}</code> was left out: {reason}
          </li>
        ))}
      </ul>
    </Fold>
  );
}
