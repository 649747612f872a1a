import { shortName } from '../../../../src/workflow/full-name.ts';
import './retry.css';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { PlannedStep, RetryPlan } from '../../../../src/api/schemas/retry-plan.ts';
import { childRunPath } from '../../api/paths.ts';
import { Limited } from '../../components/Limited.tsx';
import { Notice } from '../../components/States.tsx';
import { lookOf, StatusBadge } from '../../components/Status.tsx';
import { inScreenWords } from '../../format/messages.ts';
import { stepTitle } from '../../format/names.ts';
import { counted } from '../../format/numbers.ts';
import type { RunContext } from '../context.ts';

interface PlanProps {
  readonly plan: RetryPlan;
  readonly context: RunContext;
  readonly onLeave: () => void;
}

/** The steps that a retry will run, and what the run will come to. */
export function Plan({ plan, context, onLeave }: PlanProps): ReactNode {
  const { steps, status, reason, budget } = plan;
  const { run, path, rootPath } = context;
  const subject = path === rootPath ? 'the run' : `the run of ${shortName(run.rootDAGRunName)}`;
  // A budget that this dialog has no field for is raised on its own run's page.
  const starved = steps.findLast((step) => step.isOverBudget);
  return (
    <section className="stack" aria-label="Plan">
      {steps.length === 0 ? (
        <Notice tone="warning">No step would run.</Notice>
      ) : (
        <>
          <strong>{counted(steps.length, 'step')} will run</strong>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll a long list. */}
          <div className="plan-steps" tabIndex={0}>
            <Limited items={steps}>{(step) => <Step key={`${step.dagRunId} ${step.nodeId}`} step={step} />}</Limited>
          </div>
        </>
      )}
      {status ? (
        <p>
          {provisoOf(plan)} {subject} ends as <StatusBadge status={status} />
        </p>
      ) : (
        <p>The agent goes on from where it stopped. It chooses the other steps, and so decides how the run ends.</p>
      )}
      {reason && <p className="verbatim muted small">{inScreenWords(reason)}</p>}
      {starved && starved.depth > 0 && !budget?.reached && (
        <Link to={childRunPath(rootPath, starved.dagRunId)} onClick={onLeave}>
          Open {starved.dagName} to raise its budget
        </Link>
      )}
    </section>
  );
}

function provisoOf({ steps, status }: RetryPlan): string {
  if (steps.length === 0) return 'Then';
  if (status !== 'succeeded') return 'At best,';
  return steps.some((step) => step.asksPerson) ? 'If all goes well and is approved,' : 'If all goes well,';
}

function Step({ step }: { step: PlannedStep }): ReactNode {
  const { nodeId, dagName, depth, previousStatus, isHandler } = step;
  const notes = [
    depth > 0 && `in ${dagName}`,
    isHandler ? 'handler' : previousStatus !== 'not_started' && `was: ${lookOf(previousStatus).text.toLowerCase()}`,
    step.isConditional && 'if its conditions hold',
    step.asksPerson && 'asks a person',
    step.isOverBudget && 'over budget',
  ];
  return (
    <li className="row wrap" style={{ marginLeft: 16 * Math.min(depth, 4) }}>
      <span>{stepTitle(nodeId)}</span> <span className="muted small">{notes.filter(Boolean).join(' · ')}</span>
    </li>
  );
}
