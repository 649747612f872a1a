import type { Field } from '../source/field.ts';
import { loadStep } from '../steps/load-step.ts';
import type { LoadedStep, Loading } from '../steps/loading.ts';
import { type Identities, identify, indexOf } from './identity.ts';
import { type OutputRead, outputReads } from './inferred-edges.ts';
import { listSteps } from './list-steps.ts';
import { orderSteps, whichAreUpstream } from './order.ts';
import { checkRewinds, withNamedRewind } from './rewinds.ts';
import { routed, routingOf, writtenEdges } from './written-edges.ts';

export interface InferredEdge {
  readonly producer: string;
  readonly consumer: string;
  readonly field: string;
}

export interface Graph {
  readonly steps: readonly LoadedStep[];
  readonly inferred: readonly InferredEdge[];
}

const LONGEST_CYCLE_SHOWN = 12;

/** Loads a document's `steps`, or those of a `foreach` body, with all their edges. */
export function loadGraph(field: Field, loading: Loading): Graph {
  const drafts = listSteps(field, loading);
  const identities = identify(drafts, loading);
  const { names } = identities;
  const isVisible = (name: string): boolean =>
    indexOf(identities, name) !== undefined || Boolean(loading.isVisible?.(name));
  const steps = drafts.map((draft, index) => loadStep(draft, names[index] ?? '', loading, isVisible));

  const routing = routingOf(steps, identities);
  const parents = writtenEdges(steps, identities, loading).map((own, index) => {
    const routers = routing.get(index);
    return routers ? [...new Set([...own, ...routers.keys()])] : own;
  });
  const inferred = completeEdges(steps, identities, parents, loading);

  return {
    steps: steps.map((loaded, index) => {
      const depends = (parents[index] ?? []).map((parent) => names[parent] ?? '');
      const routers = routing.get(index);
      const step = withNamedRewind({ ...loaded.step, depends }, identities);
      return { ...loaded, step: routers ? routed(step, routers, names) : step };
    }),
    inferred: inferred.map(({ ancestor, step, path }) => ({
      producer: names[ancestor] ?? '',
      consumer: names[step] ?? '',
      field: path,
    })),
  };
}

/** Adds the inferred edges to `parents`, and checks the graph that results. */
function completeEdges(
  steps: readonly LoadedStep[],
  identities: Identities,
  parents: number[][],
  loading: Loading,
): OutputRead[] {
  const written = orderSteps(parents);
  if (written.cycle) {
    const fault = `cyclic plan detected: ${describeCycle(written.cycle, identities)}`;
    steps[written.cycle[0] ?? 0]?.field.at('depends').error(fault);
    return [];
  }
  const infers = !loading.isVisible && loading.type !== 'agent';
  const reads = infers ? outputReads(steps, identities, loading.catalog) : [];
  const ordered = whichAreUpstream(reads, parents, written.order);
  const inferred = reads.filter((read) => !ordered.has(read));
  for (const { ancestor, step } of inferred) parents[step]?.push(ancestor);

  const { order, cycle } = inferred.length > 0 ? orderSteps(parents) : written;
  if (cycle) reportInferredCycle(cycle, inferred, identities);
  else checkRewinds(steps, identities, { parents, order });
  return inferred;
}

function reportInferredCycle(cycle: readonly number[], inferred: readonly OutputRead[], identities: Identities): void {
  const parentOf = new Map(cycle.map((step, position) => [step, cycle[(position + 1) % cycle.length]]));
  const closing = inferred.find(({ ancestor, step }) => parentOf.get(step) === ancestor);
  if (!closing) return;
  const edge = `${identities.names[closing.ancestor]} -> ${identities.names[closing.step]}`;
  const steps = describeCycle(cycle, identities);
  closing.field.error(`cyclic plan detected: the inferred dependency ${edge} closes a cycle: ${steps}`);
}

function describeCycle(cycle: readonly number[], { names }: Identities): string {
  const shown = cycle.slice(1, LONGEST_CYCLE_SHOWN).map((step) => names[step]);
  if (cycle.length > LONGEST_CYCLE_SHOWN) shown.push(`${cycle.length - LONGEST_CYCLE_SHOWN} more steps`);
  const first = names[cycle[0] ?? 0];
  return `${first} waits for ${[...shown, first].join(', which waits for ')}`;
}
