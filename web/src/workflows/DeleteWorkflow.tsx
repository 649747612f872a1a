import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import type { Belongings } from '../../../src/api/schemas/workflows.ts';
import { displayName } from '../../../src/workflow/full-name.ts';
import { ApiError, send } from '../api/client.ts';
import { useLive } from '../api/queries.ts';
import { useSession } from '../api/session.ts';
import { Confirm } from '../components/Confirm.tsx';
import { Loaded } from '../components/States.tsx';
import { Consequences, RunsNamed, unfinishedRunsText } from './Consequences.tsx';
import type { WorkflowContext } from './context.ts';
import { moveDraft, useHasDraft } from './draft.ts';

export function DeleteWorkflow({
  fileName,
  path,
  file,
  onClose,
}: WorkflowContext & { onClose: () => void }): ReactNode {
  const query = useLive<Belongings>(`${path}/belongings`);
  const user = useSession().name;
  const hasDraft = useHasDraft(fileName);
  const navigate = useNavigate();
  const remove = async (): Promise<void> => {
    await send('DELETE', path).catch((error: unknown) => {
      // It is gone already: perhaps the reply to an earlier try was lost.
      if (!(error instanceof ApiError && error.status === 404)) throw error;
    });
    moveDraft(user, fileName, undefined);
    await navigate('/dags', { replace: true });
  };
  return (
    <Confirm title={`Delete ${displayName(fileName)}`} verb="Delete workflow" danger act={remove} onClose={onClose}>
      <p>Its file is deleted from the server. This cannot be undone.</p>
      <Loaded query={query}>
        {({ name, hasRuns, hasWebhook, hasRules, unfinishedRuns }) => (
          <Consequences
            items={{
              runs: hasRuns && (
                <>
                  Its runs are kept, with their logs and artifacts, <RunsNamed name={name} />.
                </>
              ),
              unfinished: unfinishedRunsText(unfinishedRuns, hasRules),
              schedule: Boolean(file.dag?.schedule.length) && 'Its schedule starts no more runs.',
              webhook: hasWebhook && 'Its webhook is deleted, and its token stops working.',
              rules: hasRules && 'Its notification rules are deleted.',
              draft: hasDraft && 'Your unsaved edits to it are discarded.',
              callers: 'A workflow that calls it will fail at that step.',
            }}
          />
        )}
      </Loaded>
    </Confirm>
  );
}
