import { CircleCheck, CircleX, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Problem, Validation } from '../../../src/http/schemas/workflows.ts';
import { counted } from '../format/numbers.ts';

interface ProblemsProps {
  readonly findings: Pick<Validation, 'errors' | 'problems' | 'warnings'>;
  readonly onChoose: (problem: Problem) => void;
}

export function Problems({ findings: { errors, problems, warnings }, onChoose }: ProblemsProps): ReactNode {
  const failed = errors.length > 0;
  const Icon = failed ? CircleX : CircleCheck;
  return (
    <section className="card clipped problems" aria-label="Problems">
      <div className="card-header" role="status">
        <Icon className="status-icon" data-tone={failed ? 'danger' : 'success'} />
        <h2>{failed ? counted(errors.length, 'load error') : 'This workflow loads'}</h2>
      </div>
      {failed && problems.length === 0 && <p className="card-body verbatim">{errors.join('\n')}</p>}
      {[...problems, ...warnings].map((problem) => (
        <button
          key={`${problem.line}:${problem.column}:${problem.field}:${problem.message}`}
          type="button"
          onClick={() => problem.inSpec && onChoose(problem)}
        >
          <span className="row muted small">
            {warnings.includes(problem) && (
              <TriangleAlert className="status-icon" data-tone="warning" role="img" aria-label="Warning" />
            )}
            {problem.inSpec ? 'Line' : `${problem.file}, line`} {problem.line}
            {problem.field && ` · ${problem.field}`}
          </span>
          <span className="verbatim">{problem.message}</span>
        </button>
      ))}
    </section>
  );
}
