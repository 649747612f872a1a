import {
  type Edge,
  EdgeLabelRenderer,
  type EdgeProps,
  Handle,
  type Node,
  type NodeProps,
  Position,
} from '@xyflow/react';
import { Repeat, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { lookOf, StatusIcon } from '../../components/Status.tsx';
import { stepTitle } from '../../format/names.ts';
import type { GraphStep, Line } from './layout.ts';

export type StepNode = Node<{ step: GraphStep; link?: string; current: boolean }>;
export type LineEdge = Edge<{ line: Line; label?: string }>;

export function StepBox({ data: { step, link, current } }: NodeProps<StepNode>): ReactNode {
  const content = (
    <>
      {link && <StatusIcon status={step.status} />}
      <span className="grow">
        <strong className="truncate">{stepTitle(step.name)}</strong>
        <span className="truncate muted">{step.detail}</span>
      </span>
    </>
  );
  const look = { className: 'graph-step', title: step.name, 'data-tone': lookOf(step.status).tone };
  return (
    <>
      <Handle type="target" position={Position.Left} />
      {link ? (
        // The list beside the log offers the same links to the keyboard, in an order that needs no panning.
        <Link to={link} replace tabIndex={-1} aria-current={current || undefined} {...look}>
          {content}
        </Link>
      ) : (
        <div {...look}>{content}</div>
      )}
      <Handle type="source" position={Position.Right} />
    </>
  );
}

export function LinePath({ data, markerEnd }: EdgeProps<LineEdge>): ReactNode {
  if (!data) return null;
  const { kind, path, labelAt } = data.line;
  return (
    <>
      <path className={`graph-line ${kind}`} d={path} markerEnd={markerEnd} />
      {labelAt && (
        <EdgeLabelRenderer>
          <div className={`graph-label ${kind}`} style={{ left: labelAt.x, top: labelAt.y }} title={data.label}>
            {kind === 'repeat' ? <Repeat /> : <Undo2 />}
            <span>{data.label}</span>
          </div>
        </EdgeLabelRenderer>
      )}
    </>
  );
}
