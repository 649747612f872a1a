import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { useCreate } from '../api/create.ts';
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
  const create = useCreate();
  const add = async (): Promise<void> => {
    const created = await create<{ name: string }>('/dags', { name: name.trim(), spec: STARTER });
    await navigate(`${workflowPath(created.name)}/spec`);
  };
  return (
    <Confirm title="New workflow" verb="Create" act={add} onClose={onClose}>
      <label className="field">
        <span>Name</span>
        <input required autoCapitalize="none" value={name} onChange={({ target }) => setName(target.value)} />
      </label>
    </Confirm>
  );
}
