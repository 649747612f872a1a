import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import type { Started } from '../../../src/api/schemas/requests.ts';
import type { DagDetails } from '../../../src/api/schemas/workflows.ts';
import { displayName, shortName } from '../../../src/workflow/full-name.ts';
import { useCreate } from '../api/create.ts';
import { runPath } from '../api/paths.ts';
import { Confirm } from '../components/Confirm.tsx';
import type { FormValues } from '../components/form-values.ts';
import { SchemaForm } from '../components/SchemaForm.tsx';
import { Notice } from '../components/States.tsx';
import { useHasDraft } from './draft.ts';
import { formOf, paramsText } from './params.ts';

interface StartFormProps {
  readonly fileName: string;
  readonly path: string;
  readonly dag: DagDetails;
  readonly onClose: () => void;
}

export function StartForm({ fileName, path, dag, onClose }: StartFormProps): ReactNode {
  const [values, setValues] = useState<FormValues>({});
  const [queued, setQueued] = useState(dag.queue !== undefined && dag.queue !== shortName(dag.name));
  const hasEdits = useHasDraft(fileName);
  const create = useCreate();
  const navigate = useNavigate();
  const form = formOf(dag.paramDefs);
  const start = async (): Promise<void> => {
    const params = paramsText(form, values);
    await navigate(runPath(await create<Started>(`${path}/${queued ? 'enqueue' : 'start'}`, { params })));
  };
  return (
    <Confirm
      title={`Start ${displayName(dag.name)}`}
      verb={queued ? 'Queue run' : 'Start run'}
      act={start}
      onClose={onClose}
    >
      {hasEdits && (
        <Notice tone="warning">
          <strong>Your edits are not saved.</strong> This run uses the saved definition, without them.
        </Notice>
      )}
      {dag.paramDefs.length === 0 ? (
        <p className="muted">This workflow takes no params.</p>
      ) : dag.runConfig.disableParamEdit ? (
        <p className="muted">
          This workflow's params cannot be changed. <code>{dag.defaultParams}</code>
        </p>
      ) : (
        <SchemaForm form={form} values={values} onChange={setValues} />
      )}
      <label className="row">
        <input type="checkbox" checked={queued} onChange={({ target }) => setQueued(target.checked)} />
        Wait for a free slot in its queue
      </label>
    </Confirm>
  );
}
