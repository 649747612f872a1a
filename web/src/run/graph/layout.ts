import { Graph, layout, type Point } from '@dagrejs/dagre';

export interface GraphStep {
  readonly name: string;
  readonly status: string;
  readonly detail: string;
  readonly dependsOn: readonly string[];
  /** The label of its inner loop, if it repeats. */
  readonly repeat?: string;
  /** Its outer loop, if a person can send work back from it. */
  readonly pushBack?: { readonly to: string; readonly label: string };
}

export interface Line {
  readonly kind: 'dependency' | 'repeat' | 'push-back';
  readonly from: string;
  readonly to: string;
  /** An SVG path. */
  readonly path: string;
  readonly labelAt?: Point;
}

export interface Drawing {
  readonly centres: ReadonlyMap<string, Point>;
  readonly lines: readonly Line[];
  readonly bounds: Point & { readonly width: number; readonly height: number };
}

export const NODE = { width: 176, height: 52 };
const LANE = 30;
const CORNER = 10;
const LABEL = { width: 80, height: 20 };
const UPRIGHT_LABEL = { width: LABEL.height, height: LABEL.width };

/** Lays steps out along their dependencies: across the page, or down it. Loops are drawn on either side. */
export function draw(steps: readonly GraphStep[], downwards: boolean): Drawing {
  const graph = new Graph();
  const gap = steps.some((step) => step.repeat) ? LANE + (downwards ? LABEL.width + 20 : LABEL.height) : 20;
  graph.setGraph({ rankdir: downwards ? 'TB' : 'LR', nodesep: gap, ranksep: downwards ? 36 : 48 });
  // Dagre keeps nodes in plain objects, so it gets numbers in place of the users' names.
  const ids = new Map(steps.map((step, index) => [step.name, `n${index}`]));
  for (const id of ids.values()) graph.setNode(id, { ...NODE });
  const dependencies = steps.flatMap(({ name, dependsOn }) =>
    [...new Set(dependsOn)].filter((from) => ids.has(from)).map((from) => ({ from, to: name })),
  );
  const id = (name: string): string => ids.get(name) ?? '';
  // Dagre puts the step whose edge it got last first, and they should stand as the file lists them.
  for (const { from, to } of dependencies.toReversed()) graph.setEdge(id(from), id(to), {});
  layout(graph);

  // From here on `x` runs along the flow and `y` across it, whichever way the graph points.
  const turn = ({ x, y }: Point): Point => (downwards ? { x: y, y: x } : { x, y });
  const at = (x: number, y: number): string => Object.values(turn({ x, y })).join(' ');
  const centre = (name: string): Point => turn(graph.node(id(name)));
  const half = turn({ x: NODE.width / 2, y: NODE.height / 2 });

  // Every other point of an edge is the gap that Dagre kept for it in a rank that it passes.
  const gapsOf = (from: string, to: string): Point[] =>
    (graph.edge(id(from), id(to)).points as Point[]).slice(1, -1).filter((_, index) => index % 2 === 1);
  const gaps = dependencies.flatMap(({ from, to }) => gapsOf(from, to));
  const lines: Line[] = dependencies.map(({ from, to }) => {
    const bends = gapsOf(from, to)
      .map(turn)
      .flatMap(({ x, y }) => [
        { x: x - half.x, y },
        { x: x + half.x, y },
      ]);
    let last = { x: centre(from).x + half.x, y: centre(from).y };
    let path = `M${at(last.x, last.y)}`;
    for (const next of [...bends, { x: centre(to).x - half.x, y: centre(to).y }]) {
      const middle = (last.x + next.x) / 2;
      path += ` C${at(middle, last.y)} ${at(middle, next.y)} ${at(next.x, next.y)}`;
      last = next;
    }
    return { kind: 'dependency', from, to, path };
  });

  /** Out to a lane, back along it against the flow, and in again. */
  const loop = (from: Point, to: Point, lane: number): Pick<Line, 'path' | 'labelAt'> => {
    const near = lane + Math.sign(from.y - lane) * CORNER;
    const out = `M${at(from.x, from.y)} L${at(from.x, near)} Q${at(from.x, lane)} ${at(from.x - CORNER, lane)}`;
    const back = `L${at(to.x + CORNER, lane)} Q${at(to.x, lane)} ${at(to.x, near)} L${at(to.x, to.y)}`;
    return { path: `${out} ${back}`, labelAt: turn({ x: (from.x + to.x) / 2, y: lane }) };
  };
  let lane = Math.min(...steps.map(({ name }) => centre(name).y - half.y), ...gaps.map((point) => turn(point).y));
  for (const { name, repeat, pushBack } of steps) {
    const { x, y } = centre(name);
    const reach = half.x * 0.75;
    if (repeat) {
      const side = y + half.y;
      const shape = loop({ x: x + reach, y: side }, { x: x - reach, y: side }, side + LANE - 6);
      // Text cannot run along so short a loop when that stands upright, so it goes beside it.
      const labelAt = downwards ? { x: side + LANE + LABEL.width / 2, y: x } : shape.labelAt;
      lines.push({ kind: 'repeat', from: name, to: name, path: shape.path, labelAt });
    }
    if (pushBack && ids.has(pushBack.to)) {
      lane -= LANE;
      const target = centre(pushBack.to);
      const spread = pushBack.to === name ? reach : CORNER;
      const shape = loop({ x: x + spread, y: y - half.y }, { x: target.x - spread, y: target.y - half.y }, lane);
      lines.push({ kind: 'push-back', from: name, to: pushBack.to, ...shape });
    }
  }

  const centres = new Map(steps.map((step) => [step.name, turn(centre(step.name))]));
  const boxes = [
    ...[...centres.values()].map((point) => ({ ...point, ...NODE })),
    ...gaps.map((point) => ({ ...point, width: 0, height: 0 })),
    ...lines.flatMap(({ kind, labelAt }) =>
      labelAt ? { ...labelAt, ...(downwards && kind === 'push-back' ? UPRIGHT_LABEL : LABEL) } : [],
    ),
  ];
  const x = Math.min(...boxes.map((box) => box.x - box.width / 2));
  const y = Math.min(...boxes.map((box) => box.y - box.height / 2));
  const width = Math.max(...boxes.map((box) => box.x + box.width / 2)) - x;
  const height = Math.max(...boxes.map((box) => box.y + box.height / 2)) - y;
  return { centres, lines, bounds: { x, y, width, height } };
}
