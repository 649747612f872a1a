import type { Step } from '../workflow/step.ts';
import { freshPass, type Graph, type StepNode } from './node.ts';

export function buildGraph(steps: readonly Step[], item?: Graph['item']): Graph {
  const body = item?.loop.owner.step.body;
  // People count the candidates of `best_of` from 1.
  const first = body?.kind === 'foreach' && body.bestOf ? 1 : 0;
  const prefix = item ? `${item.loop.owner.id}[${first + item.index}]/` : '';
  const tally = item?.loop.tally ?? { active: 0, waiting: 0 };
  const graph: Graph = { nodes: new Map(), tally, unsettled: steps.length, item };
  for (const step of steps) graph.nodes.set(step.name, freshNode(prefix + step.name, step, graph));
  for (const node of graph.nodes.values()) {
    for (const name of node.step.depends) {
      const dependency = graph.nodes.get(name);
      if (!dependency) continue;
      node.dependencies.push(dependency);
      dependency.dependents.push(node);
    }
  }
  return graph;
}

function freshNode(id: string, step: Step, graph: Graph): StepNode {
  return {
    id,
    step,
    graph,
    dependencies: [],
    dependents: [],
    status: 'not_started',
    pass: freshPass(),
    cleared: 0,
    generation: 0,
    iteration: 0,
    attempts: [],
    rounds: [],
    pushBacks: [],
  };
}

/** The nodes and everything downstream of them. */
export function withDescendants(nodes: Iterable<StepNode>): Set<StepNode> {
  return reachable(nodes, 'dependents');
}

/** The nodes and everything upstream of them. */
export function withAncestors(nodes: Iterable<StepNode>): Set<StepNode> {
  return reachable(nodes, 'dependencies');
}

/** Breadth first, with each node's dependencies in their written order. */
export function ancestorsOf(node: StepNode): Set<StepNode> {
  return reachable(node.dependencies, 'dependencies');
}

function reachable(start: Iterable<StepNode>, edges: 'dependencies' | 'dependents'): Set<StepNode> {
  const found = new Set(start);
  // A set's iterator also visits what is added on the way.
  for (const node of found) for (const neighbour of node[edges]) found.add(neighbour);
  return found;
}
