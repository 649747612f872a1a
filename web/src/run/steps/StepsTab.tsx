import './steps.css';
import { Footprints } from 'lucide-react';
import type { MouseEvent, ReactNode } from 'react';
import { Link } from 'react-router';
import { Limited } from '../../components/Limited.tsx';
import { Empty, Loading } from '../../components/States.tsx';
import { StatusIcon, shownStatus } from '../../components/Status.tsx';
import { Duration } from '../../components/Time.tsx';
import { stepTitle } from '../../format/names.ts';
import { useChosenStep } from '../chosen.ts';
import { useRun } from '../context.ts';
import { GraphCard } from '../graph/GraphCard.tsx';
import { nodeStep } from '../graph/graph-steps.ts';
import { handlersOf, isFailure, stepLink, stepOfInterest } from '../nodes.ts';
import { StepPanel } from './StepPanel.tsx';

/** On a phone the graph stands below the step, which a tap on it would otherwise change out of sight. */
function revealStep({ target, currentTarget }: MouseEvent): void {
  const step = currentTarget.nextElementSibling;
  const isAbove = step && step.getBoundingClientRect().top < currentTarget.getBoundingClientRect().top;
  if (isAbove && target instanceof Element && target.closest('.graph-step')) step.scrollIntoView();
}

export function StepsTab(): ReactNode {
  const { run, path } = useRun();
  const chosen = useChosenStep(stepOfInterest(run));
  const listed = [...run.nodes, ...handlersOf(run), ...run.earlierHandlers];
  if (listed.length === 0) return <Empty icon={Footprints} title="This run has no steps" />;
  const current = chosen && (listed.includes(chosen) ? chosen.nodeId : chosen.nodeId.replace(/\[\d+\]\/.*/, ''));
  const notable = [
    ...listed.filter(({ statusLabel }) => isFailure(statusLabel)),
    ...listed.filter(({ nodeId }) => nodeId === current),
  ];
  return (
    <>
      {run.type === 'graph' && (
        <div className="run-graph" onClickCapture={revealStep}>
          <GraphCard steps={run.nodes.map(nodeStep)} current={current} linkTo={(name) => stepLink(path, name)} />
        </div>
      )}
      <div className="split">
        <nav className="card picker" aria-label="Steps">
          <Limited items={listed} notable={notable}>
            {({ nodeId, statusLabel, interrupted, startedAt, finishedAt, durationMs }) => (
              <li key={nodeId}>
                <Link to={stepLink(path, nodeId)} replace aria-current={nodeId === current || undefined}>
                  <StatusIcon status={shownStatus({ statusLabel, interrupted })} />
                  <span className="grow truncate">
                    {stepTitle(nodeId)}
                    {run.earlierHandlers.some((handler) => handler.nodeId === nodeId) && ' (earlier)'}
                  </span>
                  <span className="muted small">
                    <Duration from={startedAt} to={finishedAt} ms={durationMs} />
                  </span>
                </Link>
              </li>
            )}
          </Limited>
        </nav>
        {chosen ? <StepPanel key={chosen.nodeId} node={chosen} /> : <Loading />}
      </div>
    </>
  );
}
