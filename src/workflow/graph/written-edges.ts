import { isObject } from '../../values/json.ts';
import { hintFor } from '../source/suggest.ts';
import type { Step } from '../step.ts';
import type { LoadedStep, Loading } from '../steps/loading.ts';
import { type Identities, indexOf } from './identity.ts';

/** For each step, its parents from `depends`, or from the order of a chain. */
export function writtenEdges(steps: readonly LoadedStep[], identities: Identities, loading: Loading): number[][] {
  const type = loading.isVisible ? 'graph' : loading.type;
  if (type === 'graph') return steps.map((step) => dependsOf(step, identities, loading));
  const refusal =
    type === 'chain'
      ? "depends field is not allowed for DAGs with type 'chain'; use type: graph"
      : 'depends is not allowed in type: agent; the model chooses the order';
  for (const { field } of steps) field.get('depends')?.error(refusal);
  return type === 'chain' ? chainEdges(steps) : steps.map(() => []);
}

function dependsOf({ field, step }: LoadedStep, identities: Identities, { isVisible }: Loading): number[] {
  const entries = field.get('depends')?.items() ?? [];
  const parents = entries.flatMap((entry) => {
    // The wrong shape has been reported already.
    if (isObject(entry.value) || Array.isArray(entry.value)) return [];
    const parent = indexOf(identities, entry.text);
    if (parent !== undefined) return parent;
    const fault = `step ${step.name} depends on non-existent step ${entry.text}`;
    if (isVisible) entry.error(`${fault}: body dependencies must stay inside foreach.steps`);
    else entry.error(fault + hintFor(entry.text, [...identities.names, ...identities.byId.keys()]));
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
export type Routing = Map<number, Map<number, string[]>>;

export function routingOf(steps: readonly LoadedStep[], { byName, byId, names }: Identities): Routing {
  const routing: Routing = new Map();
  for (const [router, { step, call }] of steps.entries()) {
    if (step.body.kind !== 'router' || call?.kind !== 'action') continue;
    for (const { pattern, targets } of step.body.routes) {
      for (const [position, name] of targets.entries()) {
        const target = byName.get(name);
        if (target === undefined) {
          const named = names[byId.get(name) ?? -1];
          const hint = named === undefined ? hintFor(name, names) : ` (routes use names: write "${named}")`;
          const site = call.inputs.at('routes', pattern, position);
          site.error(`router "${step.name}" references non-existent step "${name}"${hint}`);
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
