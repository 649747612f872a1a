import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Fragment, type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import type { DoFields, DoPlanView, ItemRuns } from '../../../src/api/schemas/do.ts';
import type { Started } from '../../../src/api/schemas/requests.ts';
import { send } from '../api/client.ts';
import { useCreate } from '../api/create.ts';
import { runPath } from '../api/paths.ts';
import { Confirm } from '../components/Confirm.tsx';
import { Notice } from '../components/States.tsx';
import { useSettled } from '../components/settled.ts';
import { counted } from '../format/numbers.ts';
import { BacklogInputs, backlogFields, NO_BACKLOG } from './BacklogInputs.tsx';
import { RepositorySetup } from './RepositorySetup.tsx';

const LAST_REPOSITORY = 'reprise.do.repository';
const NAMED_EDITS = 5;

/** `reprise do`, as a form. It shows what would be chosen while it is filled in. */
export function NewTask({ onClose }: { onClose: () => void }): ReactNode {
  const [task, setTask] = useState('');
  const [typed, setTyped] = useState<Typed>(() => ({ repository: localStorage.getItem(LAST_REPOSITORY) ?? '' }));
  const [backlog, setBacklog] = useState(NO_BACKLOG);
  const settled = useSettled(typed);
  const plan = useQuery({
    queryKey: ['/do/plan', settled],
    queryFn: () => send<DoPlanView>('POST', '/do/plan', fieldsOf(settled)),
    placeholderData: keepPreviousData,
    enabled: settled.repository.trim() !== '',
    gcTime: 0,
  });
  const create = useCreate();
  const navigate = useNavigate();
  const isBacklog = Boolean(backlog.each.trim() || backlog.issues.trim());
  const start = async (): Promise<void> => {
    if (isBacklog) {
      const { runs } = await send<ItemRuns>('POST', '/do/each', {
        task,
        ...backlogFields(backlog),
        ...fieldsOf(typed),
      });
      localStorage.setItem(LAST_REPOSITORY, typed.repository);
      if (runs.every(({ alreadyExists }) => alreadyExists))
        throw new Error('Nothing was started: each of these has a run already.');
      return;
    }
    const run = await create<Started>('/do', { task, ...fieldsOf(typed) });
    localStorage.setItem(LAST_REPOSITORY, typed.repository);
    await navigate(runPath(run));
  };
  const change = (part: Partial<Typed>): void => setTyped({ ...typed, ...part });
  const input = (
    name: 'repository' | 'agent' | 'setup' | 'check' | 'critic',
    label: string,
    hint: string,
  ): ReactNode => (
    <label className="field">
      <span>{label}</span>
      <input
        required={name === 'repository'}
        autoCapitalize="none"
        spellCheck={false}
        placeholder={hint}
        value={typed[name] ?? ''}
        onChange={({ target }) => change({ [name]: target.value })}
      />
    </label>
  );
  return (
    <Confirm title="New task" verb="Start" act={start} onClose={onClose}>
      <label className="field">
        <span>What should the agent do?</span>
        <textarea required={!isBacklog} rows={3} value={task} onChange={({ target }) => setTask(target.value)} />
      </label>
      {input('repository', 'Repository', 'A path on the server, such as ~/src/shop')}
      {plan.error ? <Notice tone="danger">{plan.error.message}</Notice> : plan.data && <Plan plan={plan.data} />}
      <BacklogInputs backlog={backlog} onChange={setBacklog} />
      <details>
        <summary>Options</summary>
        <div className="stack">
          {input('agent', 'Agent', 'The one that is installed. Several, as claude,codex, each try it')}
          {input('setup', 'Set-up command', "The project's own. Type true for none")}
          {input('check', 'Check command', "The project's tests")}
          {input('critic', 'Critic', 'None. A second agent, such as codex')}
          <label className="field">
            <span>Landing</span>
            <select value={typed.land ?? ''} onChange={({ target }) => change({ land: target.value })}>
              <option value="">As the workflow says</option>
              <option value="merge">Merge into the local branch</option>
              <option value="push">Push to the remote branch</option>
              <option value="none">Leave it on the run's branch</option>
            </select>
          </label>
          <label className="row">
            <input
              type="checkbox"
              checked={typed.noSandbox ?? false}
              onChange={({ target }) => change({ noSandbox: target.checked })}
            />
            Run without a sandbox
          </label>
        </div>
      </details>
      {typed.repository.trim() && (
        <RepositorySetup key={typed.repository} fields={fieldsOf(typed)} onWritten={() => void plan.refetch()} />
      )}
    </Confirm>
  );
}

interface Typed {
  readonly repository: string;
  readonly agent?: string;
  readonly setup?: string;
  readonly check?: string;
  readonly critic?: string;
  readonly land?: string;
  readonly noSandbox?: boolean;
}

/** An empty field is left to the server. */
function fieldsOf({ repository, agent, setup, check, critic, land, noSandbox }: Typed): DoFields {
  const agents = agent?.split(',').flatMap((name) => name.trim() || []) ?? [];
  return {
    repository,
    ...(agents.length > 1 ? { bestOf: agents } : { agent: agents[0] }),
    setup: setup?.trim() || undefined,
    checks: check?.trim() ? [check] : undefined,
    critic: critic?.trim() || undefined,
    land: (land || undefined) as DoFields['land'],
    sandbox: noSandbox ? false : undefined,
  };
}

function Plan({ plan: { choices, doubts, uncommitted } }: { plan: DoPlanView }): ReactNode {
  return (
    <>
      <dl className="task-choices small">
        {choices.map(({ label, value, note }) => (
          <Fragment key={label}>
            <dt className="muted">{label}</dt>
            <dd>
              {value} {note && <span className="muted">({note})</span>}
            </dd>
          </Fragment>
        ))}
      </dl>
      {doubts.map(({ option, reason }) => (
        <Notice key={option} tone="warning">
          Choose the {option} under Options: {reason}.
        </Notice>
      ))}
      {uncommitted.length > 0 && (
        <Notice tone="warning">
          The agent starts from the last commit, without {counted(uncommitted.length, 'uncommitted edit')}:{' '}
          {uncommitted.slice(0, NAMED_EDITS).join(', ')}
          {uncommitted.length > NAMED_EDITS && ', …'}
        </Notice>
      )}
    </>
  );
}
