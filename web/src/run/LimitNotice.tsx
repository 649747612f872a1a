import type { ReactNode } from 'react';
import type { ResumptionView } from '../../../src/run/views/resumption.ts';
import { ExactTime } from '../components/ExactTime.tsx';
import { Notice } from '../components/States.tsx';
import { Ago } from '../components/Time.tsx';

/** For a run or step that waits for a usage limit. */
export function LimitNotice({ resumesAt, resumeReason }: ResumptionView): ReactNode {
  if (!resumesAt) return null;
  return (
    <Notice>
      <strong>
        Goes on by itself <Ago at={resumesAt} />
      </strong>{' '}
      (<ExactTime at={resumesAt} />
      ): {resumeReason}.
    </Notice>
  );
}
