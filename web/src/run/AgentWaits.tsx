import type { ReactNode } from 'react';
import type { AgentWaitsView } from '../../../src/run/views/agent-waits-view.ts';
import { ExactTime } from '../components/ExactTime.tsx';
import { Notice } from '../components/States.tsx';
import { Ago } from '../components/Time.tsx';

/** For a run or step that waits for a usage limit or a login. */
export function AgentWaits({ resumesAt, resumeReason, lostLogin }: AgentWaitsView): ReactNode {
  return (
    <>
      {lostLogin && (
        <Notice tone="warning">
          <strong>{lostLogin}.</strong> Log in on the machine that runs it, then choose Try now.
        </Notice>
      )}
      {resumesAt && (
        <Notice>
          <strong>
            Goes on by itself <Ago at={resumesAt} />
          </strong>{' '}
          (<ExactTime at={resumesAt} />
          ): {resumeReason}.
        </Notice>
      )}
    </>
  );
}
