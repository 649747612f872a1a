import { LayeredVariables } from '../values/layered-variables.ts';
import type { Variables } from '../values/scope.ts';
import { ChainVariables } from './chain-variables.ts';
import { ancestorsOf } from './graph.ts';
import { type Graph, type StepNode, withEnclosing } from './node.ts';
import type { RunState } from './state.ts';
import { isSettled } from './status.ts';

const none: Variables = new Map();
const COPIES_PER_STEP = 8;

/** What a step can see of the steps before it. Answers are remembered, so that a long chain costs the same per step. */
export class Upstream {
  private resets = -1;
  private variables = new WeakMap<StepNode, ChainVariables>();
  private copied = 0;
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
    if (this.resets !== this.state.resets) this.forgetVariables();
    this.resets = this.state.resets;
    const layers = withEnclosing(node).map((reader) => this.variablesWithin(reader));
    return layers.length === 1 ? (layers[0] ?? none) : new LayeredVariables(...layers.reverse());
  }

  /** Every step whose work comes before the node's. */
  before(node: StepNode): StepNode[] {
    if (!this.readsWholeRun(node)) return [...ancestorsOf(node)];
    return [...this.state.steps.nodes.values()].filter((producer) => this.isVisible(producer, node));
  }

  private variablesWithin(node: StepNode): Variables {
    if (this.readsWholeRun(node)) return new Map(this.before(node).flatMap(publishedBy));
    const [only, another] = node.dependencies;
    const above = only && !another ? this.variables.get(only) : undefined;
    const variables =
      this.variables.get(node) ??
      (only && above?.extended(publishedBy(only))) ??
      ChainVariables.of(new Map(this.before(node).flatMap(publishedBy)));
    if (!this.variables.has(node) && !variables.sharesTableWith(above)) this.copied += variables.size;
    // Each fork and join of the graph copies what is above it, and to keep every copy would take quadratic memory.
    if (this.copied > COPIES_PER_STEP * this.state.nodes.size) this.forgetVariables();
    this.variables.set(node, variables);
    return variables;
  }

  private forgetVariables(): void {
    this.variables = new WeakMap();
    this.copied = 0;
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

function publishedBy({ pass }: StepNode): [string, string][] {
  return Object.entries(pass.published?.variables ?? {});
}
