import type { ReactNode } from 'react';
import type { AgentWaitsView } from '../../../src/run/views/agent-waits-view.ts';
import { ExactTime } from '../components/ExactTime.tsx';
import { Notice } from '../components/States.tsx';
import { Ago } from '../components/Time.tsx';

/** For a run or step that waits for a usage limit, a login or a pull request. */
export function AgentWaits({ resumesAt, resumeReason, lostLogin, pullRequestUrl }: AgentWaitsView): ReactNode {
  return (
    <>
      {lostLogin && (
        <Notice tone="warning">
          <strong>{lostLogin}.</strong> Log in on the machine that runs it, then choose Try now.
        </Notice>
      )}
      {pullRequestUrl && (
        <Notice>
          <strong>
            Waits for <a href={pullRequestUrl}>its pull request</a>
          </strong>
          : {resumeReason}.
        </Notice>
      )}
      {resumesAt && !pullRequestUrl && (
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
