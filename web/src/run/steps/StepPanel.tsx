import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import type { Node } from '../../../../src/http/schemas/nodes.ts';
import type { Step } from '../../../../src/http/schemas/steps.ts';
import { CodeBlock, Fold } from '../../components/Fold.tsx';
import { Notice } from '../../components/States.tsx';
import { StatusBadge, shownStatus } from '../../components/Status.tsx';
import { Ago } from '../../components/Time.tsx';
import { withoutStderr } from '../../format/errors.ts';
import { AttemptWork } from '../../usage/AttemptWork.tsx';
import { useRun } from '../context.ts';
import { kindOf } from '../graph/graph-steps.ts';
import { Attempts } from './Attempts.tsx';
import { ChildRuns, LoopItems } from './Inside.tsx';
import { RetryStep } from './RetryStep.tsx';
import { Rounds } from './Rounds.tsx';
import { StepLog } from './StepLog.tsx';

function commandOf({ script, commands = [], executorConfig }: Step): string {
  const lines = commands.map(({ command, args = [] }) => [command, ...args].join(' '));
  return script ?? (lines.join('\n') || fieldsText(executorConfig?.config));
}

function fieldsText(fields: Record<string, unknown> = {}): string {
  return Object.entries(fields)
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value.trimEnd() : JSON.stringify(value)}`)
    .join('\n');
}

export function StepPanel({ node }: { node: Node }): ReactNode {
  const { run } = useRun();
  const [params] = useSearchParams();
  const { step, attempts } = node;
  const attempt = attempts.find(({ number }) => String(number) === params.get('attempt')) ?? attempts.at(-1);
  const error = attempt === attempts.at(-1) ? node.error : attempt?.error;
  const [command, outputs] = [commandOf(step), fieldsText(node.outputs)];
  const refusals = run.refusedDecisions.filter(({ nodeId }) => nodeId === node.nodeId);
  return (
    <section className="card clipped" aria-label="Step">
      <div className="card-header">
        <h2 className="truncate">{node.nodeId}</h2>
        <StatusBadge status={shownStatus(node)} />
        <span className="grow muted small truncate">{kindOf(step)}</span>
        <RetryStep node={node} />
      </div>
      <div className="step-facts stack">
        {step.description && <p className="verbatim">{step.description}</p>}
        {error && (
          <Notice tone="danger">
            <div className="verbatim">{withoutStderr(error)}</div>
          </Notice>
        )}
        {node.limitReached && <Notice tone="warning">Limit reached, check not passed.</Notice>}
        {node.pausedUntil && (
          <Notice>
            The next attempt is due <Ago at={node.pausedUntil} />.
          </Notice>
        )}
        {refusals.map(({ at, by, reason }) => (
          <Notice key={at} tone="warning">
            A decision by {by} was refused <Ago at={at} />: {reason}
          </Notice>
        ))}
        {attempt && attempts.length > 1 && <Attempts node={node} shown={attempt} />}
        {attempt && <AttemptWork node={node} attempt={attempt} />}
        <Rounds node={node} />
        <ChildRuns node={node} />
        <LoopItems node={node} />
        {command && (
          <Fold summary={step.kind === 'run' || step.kind === 'exec' ? 'Command' : 'Settings'}>
            <CodeBlock>{command}</CodeBlock>
          </Fold>
        )}
        {outputs && (
          <Fold summary="Outputs">
            <CodeBlock>{outputs}</CodeBlock>
          </Fold>
        )}
        {!attempt && node.rounds.length === 0 && <p className="muted">This step has not run.</p>}
      </div>
      {attempt && <StepLog key={attempt.number} node={node} attempt={attempt} />}
    </section>
  );
}
