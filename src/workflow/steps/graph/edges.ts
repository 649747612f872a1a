import { isObject } from '../../../values/json.ts';
import { findReferences } from '../../../values/references.ts';
import type { ActionCatalog } from '../../action-spec.ts';
import type { Field } from '../../source/field.ts';
import { hintFor } from '../../source/suggest.ts';
import type { Step } from '../../step.ts';
import type { LoadContext, LoadedStep } from '../load-context.ts';
import { type ResolvedText, stepTexts } from '../resolved-texts.ts';
import type { AncestryQuery } from './order.ts';
import { indexOf, type StepIndex } from './step-index.ts';

/** For each step, its parents from `depends`, or from the order of a chain. */
export function writtenEdges(steps: readonly LoadedStep[], stepIndex: StepIndex, context: LoadContext): number[][] {
  const type = context.isVisible ? 'graph' : context.type;
  if (type === 'graph') return steps.map((step) => dependsOf(step, stepIndex, context));
  const refusal =
    type === 'chain'
      ? "depends field is not allowed for DAGs with type 'chain'; use type: graph"
      : 'depends is not allowed in type: agent; the model chooses the order';
  for (const { field } of steps) field.get('depends')?.error(refusal);
  return type === 'chain' ? chainEdges(steps) : steps.map(() => []);
}

function dependsOf({ field, step }: LoadedStep, stepIndex: StepIndex, { isVisible }: LoadContext): number[] {
  const entries = field.get('depends')?.items() ?? [];
  const parents = entries.flatMap((entry) => {
    // The wrong shape has been reported already.
    if (isObject(entry.value) || Array.isArray(entry.value)) return [];
    const parent = indexOf(stepIndex, entry.text);
    if (parent !== undefined) return parent;
    const fault = `step ${step.name} depends on non-existent step ${entry.text}`;
    if (isVisible) entry.error(`${fault}: body dependencies must stay inside foreach.steps`);
    else entry.error(fault + hintFor(entry.text, [...stepIndex.names, ...stepIndex.byId.keys()]));
    return [];
  });
  return [...new Set(parents)];
}

function chainEdges(steps: readonly LoadedStep[]): number[][] {
  const stages: number[][] = [];
  return steps.map(({ stage, field }, index) => {
    stages[stage] ??= [];
    stages[stage].push(index);
    const before = stages[stage - 1] ?? [];
    field.report.spend('chain edges', before.length, field);
    return [...before];
  });
}

/** For each target, the patterns under which each router lists it. */
type Routing = Map<number, Map<number, string[]>>;

export function routingOf(steps: readonly LoadedStep[], { byName, byId, names }: StepIndex): Routing {
  const routing: Routing = new Map();
  for (const [router, { step, call }] of steps.entries()) {
    if (step.body.kind !== 'router' || call?.kind !== 'action') continue;
    for (const { pattern, targets } of step.body.routes) {
      for (const [position, name] of targets.entries()) {
        const target = byName.get(name);
        if (target === undefined) {
          const named = names[byId.get(name) ?? -1];
          const hint = named === undefined ? hintFor(name, names) : ` (routes use names: write "${named}")`;
          const location = call.inputs.at('routes', pattern, position);
          location.error(`router "${step.name}" references non-existent step "${name}"${hint}`);
          continue;
        }
        const routers = routing.get(target) ?? new Map<number, string[]>();
        const patterns = routers.get(router) ?? [];
        if (patterns.at(-1) !== pattern) patterns.push(pattern);
        routing.set(target, routers.set(router, patterns));
      }
    }
  }
  return routing;
}

/** A target runs only when a route matches, and skipping it does not hold back the steps after it. */
export function routed(step: Step, routers: ReadonlyMap<number, string[]>, names: readonly string[]): Step {
  const routes = Array.from(routers, ([router, patterns]) => ({
    kind: 'route' as const,
    router: names[router] ?? '',
    patterns,
    negate: false,
  }));
  return {
    ...step,
    preconditions: [...routes, ...step.preconditions],
    continueOn: { ...step.continueOn, skipped: true },
  };
}

/** `step` reads an output of `ancestor`. */
export interface OutputRead extends AncestryQuery {
  readonly field: Field;
  readonly path: string;
}

/** The first place at which each step reads each other step's named outputs. */
export function outputReads(steps: readonly LoadedStep[], { byId }: StepIndex, catalog: ActionCatalog): OutputRead[] {
  const textsOf = (loaded: LoadedStep): ResolvedText[] => [
    ...stepTexts(loaded, catalog),
    ...loaded.inner.flatMap(textsOf),
  ];
  if (steps.length < 2) return [];
  return steps.flatMap((loaded, step) => {
    const reads = new Map<number, OutputRead>();
    for (const { text, field, path, infersNothing } of textsOf(loaded)) {
      if (infersNothing || !text.includes('${steps.')) continue;
      for (const reference of findReferences(text)) {
        const ancestor = reference.path[0] === 'steps' ? byId.get(reference.path[1] ?? '') : undefined;
        if (ancestor === undefined || ancestor === step || reads.has(ancestor)) continue;
        reads.set(ancestor, { ancestor, step, field, path: path ?? field.path });
      }
    }
    return [...reads.values()];
  });
}
