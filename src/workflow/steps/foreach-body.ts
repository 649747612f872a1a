import { loadGraph } from '../graph/load-graph.ts';
import { IDENTIFIER } from '../shapes/shape.ts';
import type { Field } from '../source/field.ts';
import type { ForeachBody } from '../step.ts';
import { DEFAULT_CONCURRENCY } from './child-body.ts';
import type { LoadedStep, Loading } from './loading.ts';

/** `isVisible` knows the names and ids of the steps around the loop. */
export function loadForeachBody(
  field: Field,
  loading: Loading,
  isVisible: (name: string) => boolean,
): { body: ForeachBody; inner: readonly LoadedStep[] } {
  const as = field.string('as') ?? 'item';
  if (as === 'index' || as === 'key') field.at('as').error(`foreach.as "${as}" is reserved`);
  const collect = field.at('collect').entries();
  for (const [name, value] of collect) {
    if (!IDENTIFIER.test(name)) value.error(`foreach.collect must use names that match ${IDENTIFIER.source}`);
  }
  const items = field.at('items');
  if (typeof items.value === 'string' && items.value.trim() === '') items.error('foreach.items is required');
  const inner = loadGraph(field.at('steps'), { ...loading, defaults: undefined, isVisible }).steps;
  const body: ForeachBody = {
    kind: 'foreach',
    items: Array.isArray(items.value) ? items.value : items.text,
    as,
    key: field.trimmed('key'),
    maxConcurrent: field.number('max_concurrent') ?? DEFAULT_CONCURRENCY,
    steps: inner.map(({ step }) => step),
    collect: new Map(collect.map(([name, value]) => [name, value.text])),
  };
  return { body, inner };
}
