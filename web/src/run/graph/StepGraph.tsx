import '@xyflow/react/base.css';
import './graph.css';
import { MarkerType, Panel, ReactFlow, useReactFlow } from '@xyflow/react';
import { Maximize, Minus, Plus } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useRef } from 'react';
import { IconButton } from '../../components/Button.tsx';
import { useWidth } from '../../components/width.ts';
import { type Drawing, draw, type GraphStep, NODE } from './layout.ts';
import { type LineEdge, LinePath, StepBox, type StepNode } from './parts.tsx';

interface StepGraphProps {
  readonly steps: readonly GraphStep[];
  readonly current?: string;
  readonly linkTo?: (name: string) => string;
}

const nodeTypes = { step: StepBox };
const edgeTypes = { line: LinePath };
const COLOURS = { dependency: 'var(--border-strong)', repeat: 'var(--accent)', 'push-back': 'var(--warning)' };
const MARGIN = 24;

const LEGIBLE_ZOOM = 0.7;
const SMALLEST_ZOOM = 0.5;
const NARROW = 640;

export function StepGraph(props: StepGraphProps): ReactNode {
  const ref = useRef<HTMLElement>(null);
  const width = useWidth(ref);
  return (
    <section ref={ref} className="graph" aria-label="Graph">
      {width > 0 && <Canvas {...props} width={width} />}
    </section>
  );
}

function Canvas({ steps, current, linkTo, width }: StepGraphProps & { width: number }): ReactNode {
  const downwards = width < NARROW;
  const shape = JSON.stringify(steps.map((step) => [step.name, step.dependsOn, !step.repeat, step.pushBack?.to]));
  // Statuses change all the time, but only the shape moves anything.
  const drawing = useMemo(() => draw(steps, downwards), [shape, downwards]);
  const { bounds } = drawing;
  const tallest = downwards ? 520 : 380;
  const fitting = Math.min(1, (width - 2 * MARGIN) / bounds.width, (tallest - 2 * MARGIN) / bounds.height);
  // A graph that would be too small to read overflows instead, and is dragged.
  const zoom = Math.max(downwards ? SMALLEST_ZOOM : LEGIBLE_ZOOM, fitting);
  const height = Math.min(tallest, Math.max(132, bounds.height * zoom + 2 * MARGIN)) + (downwards ? MARGIN : 0);
  const x = Math.max(MARGIN, (width - bounds.width * zoom) / 2) - bounds.x * zoom;
  const y = (downwards ? MARGIN : (height - bounds.height * zoom) / 2) - bounds.y * zoom;

  const byName = new Map(steps.map((step) => [step.name, step]));
  const nodes = steps.map((step): StepNode => {
    const data = { step, link: linkTo?.(step.name), current: step.name === current };
    const position = drawing.centres.get(step.name) ?? { x: 0, y: 0 };
    return { id: step.name, type: 'step', position, origin: [0.5, 0.5], ...NODE, measured: NODE, data };
  });
  const edges = drawing.lines.map((line, index): LineEdge => {
    const step = byName.get(line.from);
    return {
      id: String(index),
      type: 'line',
      source: line.from,
      target: line.to,
      ariaLabel: `${line.kind} from ${line.from} to ${line.to}`,
      markerEnd: { type: MarkerType.ArrowClosed, color: COLOURS[line.kind], width: 14, height: 14 },
      data: { line, label: line.kind === 'repeat' ? step?.repeat : step?.pushBack?.label },
    };
  });
  return (
    <div style={{ height }} className={downwards ? 'downwards' : undefined}>
      <ReactFlow
        nodes={nodes}
        edges={edges}
        nodeTypes={nodeTypes}
        edgeTypes={edgeTypes}
        defaultViewport={{ x, y, zoom }}
        minZoom={0.1}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        disableKeyboardA11y
        panActivationKeyCode={null}
        deleteKeyCode={null}
        panOnDrag={!downwards || fitting < LEGIBLE_ZOOM}
        zoomOnScroll={false}
        preventScrolling={false}
        attributionPosition="bottom-left"
      >
        <Zoom x={x} y={y} zoom={zoom} bounds={bounds} />
      </ReactFlow>
    </div>
  );
}

/** Returns to the given view whenever that changes, and offers the buttons that leave it. */
function Zoom({ x, y, zoom, bounds }: { x: number; y: number; zoom: number; bounds: Drawing['bounds'] }): ReactNode {
  const { setViewport, zoomIn, zoomOut, fitBounds } = useReactFlow();
  useEffect(() => void setViewport({ x, y, zoom }), [setViewport, x, y, zoom]);
  return (
    <Panel position="bottom-right" className="graph-zoom">
      <IconButton icon={Plus} label="Zoom in" onClick={() => zoomIn()} />
      <IconButton icon={Minus} label="Zoom out" onClick={() => zoomOut()} />
      <IconButton icon={Maximize} label="Fit the graph" onClick={() => fitBounds(bounds)} />
    </Panel>
  );
}
