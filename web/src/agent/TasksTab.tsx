import './agent.css';
import { Flag } from 'lucide-react';
import type { ReactNode } from 'react';
import { Empty } from '../components/States.tsx';
import { StatusBadge } from '../components/Status.tsx';
import { useRun } from '../run/context.ts';

export function TasksTab(): ReactNode {
  const { agentTasks = [] } = useRun().run;
  if (agentTasks.length === 0) return <Empty icon={Flag} title="This run has no tasks" />;
  return (
    <ul className="plain-list card goals" aria-label="Tasks">
      {agentTasks.map(({ name, description, status, reason }) => (
        <li key={name} className="card-body trail-entry">
          <div className="row">
            <h2 className="truncate">{name}</h2>
            <StatusBadge status={status} />
          </div>
          <p className="verbatim">{description.trim()}</p>
          {reason && (
            <p className="verbatim quote">
              <span className="muted">The model's reason: </span>
              {reason}
            </p>
          )}
        </li>
      ))}
    </ul>
  );
}
