import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Node } from '../../../../src/api/schemas/nodes.ts';
import type { Step } from '../../../../src/api/schemas/steps.ts';
import { CodeBlock, Fold } from '../../components/Fold.tsx';
import { Notice } from '../../components/States.tsx';
import { StatusBadge, shownStatus } from '../../components/Status.tsx';
import { Ago } from '../../components/Time.tsx';
import { inScreenWords } from '../../format/messages.ts';
import { stepTitle } from '../../format/names.ts';
import { Checks } from '../../review/Checks.tsx';
import { AttemptWork } from '../../usage/AttemptWork.tsx';
import { Told } from '../../usage/Told.tsx';
import { AgentWaits } from '../AgentWaits.tsx';
import { useChosenAttempt } from '../chosen.ts';
import { useRun } from '../context.ts';
import { kindOf } from '../graph/graph-steps.ts';
import { chatLink, stepLink } from '../nodes.ts';
import { Attempts } from './Attempts.tsx';
import { Check } from './Check.tsx';
import { Inside } from './Inside.tsx';
import { MessageBox } from './MessageBox.tsx';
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
  const { run, path } = useRun();
  const { step, attempts } = node;
  const attempt = useChosenAttempt(node);
  // The step's own status, error, limit and outputs are those of its latest attempt.
  const isLatest = attempt === attempts.at(-1);
  const error = isLatest ? node.error : attempt?.error;
  const [command, outputs] = [commandOf(step), isLatest && fieldsText(node.outputs)];
  // Until the first attempt has been judged, the step has only its baseline to show.
  const checks = attempt?.checks ?? (attempts.some((each) => each.checks) ? undefined : node.checks);
  const refusals = run.refusedDecisions.filter(({ nodeId }) => nodeId === node.nodeId);
  return (
    <section className="card clipped" aria-label="Step">
      <div className="card-header">
        <h2 className="truncate">{stepTitle(node.nodeId)}</h2>
        <StatusBadge status={isLatest || !attempt ? shownStatus(node) : attempt.statusLabel} />
        <span className="grow muted small truncate">{kindOf(step)}</span>
        <RetryStep node={node} />
      </div>
      <div className="step-facts stack">
        {step.description && <p className="verbatim">{step.description}</p>}
        {run.earlierHandlers.includes(node) && <Notice>This handler ran in an earlier attempt of the run.</Notice>}
        {error && (
          <Notice tone="danger">
            <div className="verbatim">{inScreenWords(error)}</div>
          </Notice>
        )}
        {isLatest && node.shortfall && (
          <Notice tone="warning">
            <div className="verbatim">{inScreenWords(node.shortfall)}</div>
          </Notice>
        )}
        {isLatest && node.limitReached && <Notice tone="warning">Limit reached, check not passed.</Notice>}
        <AgentWaits {...node} />
        {node.lastActivityAt && (
          <p className="muted small">
            Last activity <Ago at={node.lastActivityAt} />
          </p>
        )}
        {node.pausedUntil && (
          <Notice>
            The next attempt is due <Ago at={node.pausedUntil} />.
          </Notice>
        )}
        {refusals.map(({ at, by, reason }) => (
          <Notice key={at} tone="warning">
            A decision by {by} was refused <Ago at={at} />: {inScreenWords(reason)}
          </Notice>
        ))}
        {attempt && attempts.length > 1 && (
          <Attempts node={node} shown={attempt} linkTo={(number) => stepLink(path, node.nodeId, number)} />
        )}
        {checks && <Checks checks={checks} />}
        {attempt?.check && !node.checks && <Check node={node} check={attempt.check} />}
        {attempt && <AttemptWork node={node} attempt={attempt} />}
        <Told messages={node.told} />
        <MessageBox key={node.nodeId} node={node} />
        <Rounds node={node} />
        {attempt && <Inside node={node} attempt={attempt} />}
        {attempt?.hasMessages && <Link to={chatLink(path, node.nodeId, attempt.number)}>Read the conversation</Link>}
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
      {attempt && <StepLog node={node} attempt={attempt} />}
    </section>
  );
}
