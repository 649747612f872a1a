import { CircleCheck, CircleHelp, CircleX, LoaderCircle, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Problem } from '../../../src/api/schemas/workflows.ts';
import { Button } from '../components/Button.tsx';
import { inScreenWords } from '../format/messages.ts';
import { counted } from '../format/numbers.ts';
import type { Check, Findings } from './use-check.ts';

const LOADS = 'This workflow loads';

export function Problems({ check, onChoose }: { check: Check; onChoose: (problem: Problem) => void }): ReactNode {
  return (
    <section className="card clipped problems" aria-label="Problems">
      <div className="card-header" role="status">
        <Headline check={check} />
      </div>
      {check.state === 'failed' ? (
        <div className="card-body row wrap">
          <p className="grow">{check.error.message}</p>
          <Button onClick={check.retry}>Check again</Button>
        </div>
      ) : (
        <ProblemList findings={check.findings} onChoose={onChoose} />
      )}
    </section>
  );
}

/** A message such as "must be a number" has its subject here. */
export function placeOf({ inSpec, file, line, field }: Problem): string {
  return `${inSpec ? 'Line' : `${file}, line`} ${line}${field ? ` · ${field}` : ''}`;
}

function Headline({ check }: { check: Check }): ReactNode {
  const line = (icon: ReactNode, text: string): ReactNode => (
    <>
      {icon}
      <h2>{text}</h2>
    </>
  );
  if (check.state === 'pending') return line(<LoaderCircle className="status-icon spin" />, 'Checking…');
  if (check.state === 'failed') {
    return line(<CircleHelp className="status-icon" data-tone="warning" />, 'This text could not be checked');
  }
  const { errors, warnings } = check.findings;
  if (errors.length > 0) {
    return line(<CircleX className="status-icon" data-tone="danger" />, counted(errors.length, 'error'));
  }
  if (warnings.length === 0) return line(<CircleCheck className="status-icon" data-tone="success" />, LOADS);
  const text = `${LOADS}, with ${counted(warnings.length, 'warning')}`;
  return line(<TriangleAlert className="status-icon" data-tone="warning" />, text);
}

function ProblemList({ findings, onChoose }: { findings: Findings; onChoose: (problem: Problem) => void }): ReactNode {
  const { problems, warnings } = findings;
  return [...problems, ...warnings].map((problem) => (
    <button
      key={`${problem.line}:${problem.column}:${problem.field}:${problem.message}`}
      type="button"
      onClick={() => problem.inSpec && onChoose(problem)}
    >
      <span className="row muted small">
        {warnings.includes(problem) && (
          <TriangleAlert className="status-icon" data-tone="warning" role="img" aria-label="Warning" />
        )}
        {placeOf(problem)}
      </span>
      <span className="verbatim">{inScreenWords(problem.message)}</span>
    </button>
  ));
}
