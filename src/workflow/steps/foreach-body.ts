import { IDENTIFIER } from '../shapes/shape.ts';
import type { Field } from '../source/field.ts';
import type { ForeachBody } from '../step.ts';
import { concurrencyOf } from './child-body.ts';
import { loadGraph } from './graph/load-graph.ts';
import type { LoadContext, LoadedStep } from './load-context.ts';

/** `isVisible` knows the names and ids of the steps around the loop. */
export function loadForeachBody(
  field: Field,
  context: LoadContext,
  isVisible: (name: string) => boolean,
): Pick<LoadedStep, 'inner' | 'inferred'> & { body: ForeachBody } {
  const as = field.string('as') ?? 'item';
  if (as === 'index' || as === 'key') field.at('as').error(`foreach.as "${as}" is reserved`);
  const collect = field.at('collect').entries();
  for (const [name, value] of collect) {
    if (!IDENTIFIER.test(name)) value.error(`foreach.collect must use names that match ${IDENTIFIER.source}`);
  }
  const items = field.at('items');
  if (typeof items.value === 'string' && items.value.trim() === '') items.error('foreach.items is required');
  const { steps: inner, inferred } = loadGraph(field.at('steps'), { ...context, defaults: undefined, isVisible });
  const body: ForeachBody = {
    kind: 'foreach',
    items: Array.isArray(items.value) ? items.value : items.text,
    as,
    key: field.trimmed('key'),
    maxConcurrent: concurrencyOf(field, context),
    steps: inner.map(({ step }) => step),
    collect: new Map(collect.map(([name, value]) => [name, value.text])),
  };
  return { body, inner, inferred };
}
