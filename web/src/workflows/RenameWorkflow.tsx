import { type ReactNode, useRef, useState } from 'react';
import { useNavigate } from 'react-router';
import type { Belongings, DagPage } from '../../../src/api/schemas/workflows.ts';
import { displayName, fullName, shortName, tagOf } from '../../../src/workflow/full-name.ts';
import { ApiError, get, send } from '../api/client.ts';
import { workflowPath } from '../api/paths.ts';
import { useLive } from '../api/queries.ts';
import { useSession } from '../api/session.ts';
import { Confirm } from '../components/Confirm.tsx';
import { Loaded } from '../components/States.tsx';
import { Consequences, RunsNamed, unfinishedRunsText } from './Consequences.tsx';
import type { WorkflowContext } from './context.ts';
import { moveDraft } from './draft.ts';

export function RenameWorkflow({
  fileName,
  path,
  file,
  onClose,
}: WorkflowContext & { onClose: () => void }): ReactNode {
  const [typed, setTyped] = useState(shortName(fileName));
  const query = useLive<Belongings>(`${path}/belongings`);
  const user = useSession().name;
  const navigate = useNavigate();
  // The name of a try that was not refused, and so may have worked though its reply was lost.
  const perhapsRenamedTo = useRef<string>(undefined);
  const rename = async (): Promise<void> => {
    const newFileName = fullName(typed.trim(), tagOf(fileName));
    if (newFileName === fileName) return;
    try {
      await send('POST', `${path}/rename`, { newFileName });
      perhapsRenamedTo.current = newFileName;
    } catch (error) {
      const status = error instanceof ApiError ? error.status : 0;
      if (status === 0 || status >= 500) perhapsRenamedTo.current = newFileName;
      if (status !== 404 || perhapsRenamedTo.current !== newFileName) throw error;
    }
    const renamed = await get<DagPage>(workflowPath(newFileName));
    moveDraft(user, fileName, renamed.fileName);
    await navigate(workflowPath(renamed.fileName), { replace: true });
  };
  const hasSchedule = file.suspended || Boolean(file.dag?.schedule.length);
  return (
    <Confirm title={`Rename ${displayName(fileName)}`} verb="Rename" act={rename} onClose={onClose}>
      <label className="field">
        <span>New name</span>
        <input required autoCapitalize="none" value={typed} onChange={({ target }) => setTyped(target.value)} />
      </label>
      <Loaded query={query}>
        {({ name, setsOwnName, hasRuns, hasWebhook, hasRules, hasConfigRules, unfinishedRuns }) => (
          <Consequences
            items={{
              runs: setsOwnName
                ? `Its definition names it “${shortName(name)}”, so its runs keep that name and stay in its history.`
                : hasRuns && (
                    <>
                      Its history starts afresh. Its earlier runs are kept <RunsNamed name={name} />.
                    </>
                  ),
              unfinished: unfinishedRunsText(unfinishedRuns, hasRules),
              schedule: hasSchedule && (file.suspended ? 'Its schedule stays suspended.' : 'Its schedule carries on.'),
              webhook: hasWebhook && 'Its webhook keeps its token but gets a new URL. Give that to whatever calls it.',
              rules: hasRules && 'Its notification rules go with it.',
              configRules: hasConfigRules && 'The notification rules for it in config.yaml need the new name.',
              callers: `A workflow that calls it as “${shortName(fileName)}” needs the new name.`,
            }}
          />
        )}
      </Loaded>
    </Confirm>
  );
}
