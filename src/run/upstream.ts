import type { Variables } from '../values/scope.ts';
import { ancestorsOf } from './graph.ts';
import { type Graph, type StepNode, withEnclosing } from './node.ts';
import type { RunState } from './state.ts';
import { isSettled } from './status.ts';

const none: Variables = new Map();

/** What a step can see of the steps before it. Answers are remembered, so that a long chain costs the same per step. */
export class Upstream {
  private resets = -1;
  private variables = new WeakMap<StepNode, Variables>();
  private readonly ids = new WeakMap<Graph, Map<string | undefined, StepNode>>();
  private readonly knownDownstream = new WeakMap<StepNode, WeakSet<StepNode>>();

  constructor(private readonly state: RunState) {}

  /** The step with this id, if the node may read it. */
  find(node: StepNode, id: string): StepNode | undefined {
    for (const reader of withEnclosing(node)) {
      const producer = this.byId(this.readsWholeRun(reader) ? this.state.steps : reader.graph).get(id);
      if (producer) return this.isVisible(producer, reader) ? producer : undefined;
    }
    return undefined;
  }

  /** The `output: VAR` values of the steps upstream. Where names clash, the most distant step wins. */
  variablesFor(node: StepNode): Variables {
    if (!this.state.hasVariables) return none;
    if (this.resets !== this.state.resets) this.variables = new WeakMap();
    this.resets = this.state.resets;
    const layers = withEnclosing(node).map((reader) => this.variablesWithin(reader));
    return layers.length === 1 ? (layers[0] ?? none) : new Map(layers.reverse().flatMap((layer) => [...layer]));
  }

  /** Every step whose work comes before the node's. */
  before(node: StepNode): StepNode[] {
    if (!this.readsWholeRun(node)) return [...ancestorsOf(node)];
    return [...this.state.steps.nodes.values()].filter((producer) => this.isVisible(producer, node));
  }

  private variablesWithin(node: StepNode): Variables {
    const [only, another] = node.dependencies;
    const inherited = only && !another ? this.variables.get(only) : undefined;
    const own = (producer: StepNode): [string, string][] => Object.entries(producer.pass.published?.variables ?? {});
    let variables: Variables;
    if (only && inherited) variables = own(only).length > 0 ? new Map([...own(only), ...inherited]) : inherited;
    else variables = new Map(this.before(node).flatMap(own));
    if (!this.readsWholeRun(node)) this.variables.set(node, variables);
    return variables;
  }

  private readsWholeRun({ graph }: StepNode): boolean {
    return graph === this.state.handlers || (graph === this.state.steps && this.state.workflow.type === 'agent');
  }

  private isVisible(producer: StepNode, reader: StepNode): boolean {
    if (reader.graph === this.state.handlers) return true;
    if (!this.readsWholeRun(reader)) return this.isUpstream(producer, reader);
    // The members of one batch never see each other, whichever ends first.
    return (
      isSettled(producer.status) && (producer.pass.settledAt ?? 0) < (reader.chosen?.at ?? Number.POSITIVE_INFINITY)
    );
  }

  private isUpstream(producer: StepNode, reader: StepNode): boolean {
    const known = this.knownDownstream.get(producer) ?? new WeakSet([producer]);
    this.knownDownstream.set(producer, known);
    const seen = new Set(reader.dependencies);
    for (const ancestor of seen) {
      if (known.has(ancestor)) {
        known.add(reader);
        return true;
      }
      for (const dependency of ancestor.dependencies) seen.add(dependency);
    }
    return false;
  }

  private byId(graph: Graph): ReadonlyMap<string | undefined, StepNode> {
    const index = this.ids.get(graph) ?? new Map([...graph.nodes.values()].map((node) => [node.step.id, node]));
    this.ids.set(graph, index);
    return index;
  }
}
