import { isObject } from '../../../values/json.ts';
import type { Field } from '../../source/field.ts';
import { expandStep } from '../expand-step.ts';
import type { ExpandedStep, LoadContext, LoadedStep } from '../load-context.ts';
import { loadStep } from '../load-step.ts';
import { type OutputRead, outputReads, routed, routingOf, writtenEdges } from './edges.ts';
import { orderSteps, whichAreUpstream } from './order.ts';
import { checkRewinds, withNamedRewind } from './rewinds.ts';
import { indexOf, indexSteps, type StepIndex } from './step-index.ts';

export interface InferredEdge {
  readonly producer: string;
  readonly consumer: string;
  readonly field: string;
}

export interface LoadedGraph {
  readonly steps: readonly LoadedStep[];
  readonly inferred: readonly InferredEdge[];
}

const LONGEST_CYCLE_SHOWN = 12;

/** Loads a document's `steps`, or those of a `foreach` body, with all their edges. */
export function loadGraph(field: Field, context: LoadContext): LoadedGraph {
  const expandedSteps = listSteps(field, context);
  const stepIndex = indexSteps(expandedSteps, context);
  const { names } = stepIndex;
  const isVisible = (name: string): boolean =>
    indexOf(stepIndex, name) !== undefined || Boolean(context.isVisible?.(name));
  const steps = expandedSteps.map((expanded, index) => loadStep(expanded, names[index] ?? '', context, isVisible));

  const routing = routingOf(steps, stepIndex);
  const parents = writtenEdges(steps, stepIndex, context).map((own, index) => {
    const routers = routing.get(index);
    return routers ? [...new Set([...own, ...routers.keys()])] : own;
  });
  const inferred = completeEdges(steps, stepIndex, parents, context);

  return {
    steps: steps.map((loaded, index) => {
      const depends = (parents[index] ?? []).map((parent) => names[parent] ?? '');
      const routers = routing.get(index);
      const step = withNamedRewind({ ...loaded.step, depends }, stepIndex);
      return { ...loaded, step: routers ? routed(step, routers, names) : step };
    }),
    inferred: [
      ...inferred.map(({ ancestor, step, path }) => ({
        producer: names[ancestor] ?? '',
        consumer: names[step] ?? '',
        field: path,
      })),
      ...steps.flatMap((loaded) => loaded.inferred ?? []),
    ],
  };
}

/** Adds the inferred edges to `parents`, and checks the graph that results. */
function completeEdges(
  steps: readonly LoadedStep[],
  stepIndex: StepIndex,
  parents: number[][],
  context: LoadContext,
): OutputRead[] {
  const written = orderSteps(parents);
  if (written.cycle) {
    const fault = `cyclic plan detected: ${describeCycle(written.cycle, stepIndex)}`;
    steps[written.cycle[0] ?? 0]?.field.at('depends').error(fault);
    return [];
  }
  const isBody = context.isVisible !== undefined;
  const infers = isBody || context.type !== 'agent';
  const reads = infers ? outputReads(steps, stepIndex, context.catalog) : [];
  const ordered = whichAreUpstream(reads, parents, written.order);
  const inferred = reads.filter((read) => !ordered.has(read));
  for (const { ancestor, step } of inferred) parents[step]?.push(ancestor);

  const { order, cycle } = inferred.length > 0 ? orderSteps(parents) : written;
  if (cycle) {
    reportInferredCycle(cycle, inferred, stepIndex);
    // A stored definition loads all the same, with only its written edges.
    for (const { step } of inferred) parents[step]?.pop();
    return [];
  }
  checkRewinds(steps, stepIndex, { parents, order });
  return inferred;
}

function reportInferredCycle(cycle: readonly number[], inferred: readonly OutputRead[], stepIndex: StepIndex): void {
  const parentOf = new Map(cycle.map((step, position) => [step, cycle[(position + 1) % cycle.length]]));
  const closing = inferred.find(({ ancestor, step }) => parentOf.get(step) === ancestor);
  if (!closing) return;
  const edge = `${stepIndex.names[closing.ancestor]} -> ${stepIndex.names[closing.step]}`;
  const steps = describeCycle(cycle, stepIndex);
  closing.field.error(`cyclic plan detected: the inferred dependency ${edge} closes a cycle: ${steps}`);
}

function describeCycle(cycle: readonly number[], { names }: StepIndex): string {
  const shown = cycle.slice(1, LONGEST_CYCLE_SHOWN).map((step) => names[step]);
  if (cycle.length > LONGEST_CYCLE_SHOWN) shown.push(`${cycle.length - LONGEST_CYCLE_SHOWN} more steps`);
  const first = names[cycle[0] ?? 0];
  return `${first} waits for ${[...shown, first].join(', which waits for ')}`;
}

/** The steps of `steps`, in any of its forms. */
function listSteps(steps: Field, context: LoadContext): ExpandedStep[] {
  if (isObject(steps.value)) {
    const named = steps.entries().sort(([a], [b]) => (a < b ? -1 : 1));
    return named.map(([name, step]) => expandStep(withName(step, name), 0, context));
  }
  let stage = -1;
  return steps.items().flatMap((entry) => {
    if (context.isVisible && !isObject(entry.value)) {
      entry.error('invalid step data: each item of foreach.steps must be an object');
      return [];
    }
    const members = Array.isArray(entry.value) ? entry.items() : [entry];
    if (members.length > 0) stage++;
    return members.map((member) => expandStep(member, stage, context));
  });
}

function withName(step: Field, name: string): Field {
  if (!isObject(step.value)) return step.withValue(null);
  return step.mapOf([...step.entries(), ['name', step.at('name').withValue(name)]]);
}
