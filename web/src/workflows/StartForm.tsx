import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import type { Started } from '../../../src/http/schemas/requests.ts';
import type { DagDetails } from '../../../src/http/schemas/workflows.ts';
import { send } from '../api/client.ts';
import { runPath } from '../api/paths.ts';
import { Confirm } from '../components/Confirm.tsx';
import type { FormValues } from '../components/form-values.ts';
import { SchemaForm } from '../components/SchemaForm.tsx';
import { formOf, paramsText } from './params.ts';

export function StartForm({ path, dag, onClose }: { path: string; dag: DagDetails; onClose: () => void }): ReactNode {
  const [values, setValues] = useState<FormValues>({});
  const [queued, setQueued] = useState(dag.queue !== undefined && dag.queue !== dag.name);
  const navigate = useNavigate();
  const form = formOf(dag.paramDefs);
  const start = async (): Promise<void> => {
    const params = paramsText(form, values);
    await navigate(runPath(await send<Started>('POST', `${path}/${queued ? 'enqueue' : 'start'}`, { params })));
  };
  return (
    <Confirm title={`Start ${dag.name}`} verb={queued ? 'Queue run' : 'Start run'} act={start} onClose={onClose}>
      {dag.paramDefs.length > 0 ? (
        <SchemaForm form={form} values={values} onChange={setValues} />
      ) : (
        <p className="muted">This workflow takes no params.</p>
      )}
      <label className="row">
        <input type="checkbox" checked={queued} onChange={({ target }) => setQueued(target.checked)} />
        Wait for a free slot in its queue
      </label>
    </Confirm>
  );
}
