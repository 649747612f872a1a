import type { InputHTMLAttributes, ReactNode } from 'react';

export const NO_BACKLOG = { each: '', issues: '', parallel: '' };
type Backlog = typeof NO_BACKLOG;

/** `--each`, `--issue` and `--parallel`, as part of the form for a new task. */
export function BacklogInputs({ backlog, onChange }: { backlog: Backlog; onChange: (to: Backlog) => void }): ReactNode {
  const input = (name: keyof Backlog, label: string, more: InputHTMLAttributes<HTMLInputElement>): ReactNode => (
    <label className="field">
      <span>{label}</span>
      <input
        autoCapitalize="none"
        spellCheck={false}
        value={backlog[name]}
        onChange={({ target }) => onChange({ ...backlog, [name]: target.value })}
        {...more}
      />
    </label>
  );
  return (
    <details>
      <summary>A run for each file or issue</summary>
      <div className="stack">
        {input('each', 'Files', { placeholder: 'tasks/*.md. With no text above, each file is a task' })}
        {input('issues', 'Issues', { placeholder: '12, 15', pattern: '[\\d#, ]*' })}
        {input('parallel', 'At once', { placeholder: '3', type: 'number', min: 1 })}
      </div>
    </details>
  );
}

export function backlogFields({ each, issues, parallel }: Backlog): object {
  return {
    each: each.trim() ? [each.trim()] : undefined,
    issues: issues.match(/\d+/g)?.map(Number),
    parallel: parallel ? Number(parallel) : undefined,
  };
}
