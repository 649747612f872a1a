import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { send } from '../api/client.ts';
import { workflowPath } from '../api/paths.ts';
import { Confirm } from '../components/Confirm.tsx';

const STARTER = `steps:
  - id: work
    run: echo "Replace this with the work"

  - id: review
    depends: work
    action: human.task
    with:
      prompt: Is this ready?
`;

export function NewWorkflow({ onClose }: { onClose: () => void }): ReactNode {
  const [name, setName] = useState('');
  const navigate = useNavigate();
  const create = async (): Promise<void> => {
    const created = await send<{ name: string }>('POST', '/dags', { name, spec: STARTER });
    await navigate(`${workflowPath(created.name)}/spec`);
  };
  return (
    <Confirm title="New workflow" verb="Create" act={create} onClose={onClose}>
      <label className="field">
        <span>Name</span>
        <input required autoCapitalize="none" value={name} onChange={({ target }) => setName(target.value)} />
      </label>
    </Confirm>
  );
}
