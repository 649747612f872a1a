import { isManagedVariable } from '../../values/context-fields.ts';
import { isObject } from '../../values/json.ts';
import { isEmpty } from '../shapes/check-shape.ts';
import { VARIABLE_NAME } from '../shapes/shape.ts';
import { asWritten, type Field } from '../source/field.ts';
import type { ChildBody } from '../step.ts';
import type { LoadContext } from './load-context.ts';

const DEFAULT_CONCURRENCY = 10;

/** How many items of a `parallel` or `foreach` run at once. */
export function concurrencyOf(field: Field, { root }: LoadContext): number {
  return field.number('max_concurrent') ?? root.at('defaults').number('max_concurrent') ?? DEFAULT_CONCURRENCY;
}

export function loadChildBody(step: Field, inputs: Field, mode: ChildBody['mode'], context: LoadContext): ChildBody {
  const params = inputs.get('params');
  const parallel = step.get('parallel');
  const passEnv = step.get('pass_env');
  return {
    kind: 'child',
    mode,
    workflow: inputs.at('dag').text.trim(),
    params: params && (typeof params.value === 'object' ? asWritten(params) : params.text),
    queue: inputs.trimmed('queue'),
    title: inputs.trimmed('title'),
    item: inputs.get('item')?.text,
    after: inputs.trimmed('after'),
    parallel: parallel && loadParallel(parallel, context),
    passEnv: passEnv && loadPassEnv(passEnv, context),
  };
}

/** Refuses the fields that only mean something beside a child workflow. */
export function checkChildKeys(step: Field, action: string | undefined): void {
  const passEnv = step.get('pass_env');
  if (passEnv?.value && action !== 'dag.run') {
    passEnv.error(`pass_env requires action: dag.run${action === 'dag.enqueue' ? ', not dag.enqueue' : ''}`);
  }
  if (action === 'dag.run' || action === 'dag.enqueue') return;
  step.get('parallel')?.error('parallel currently requires action: dag.run or dag.enqueue');
  step.get('worker_selector')?.error('worker_selector on a step requires action: dag.run or dag.enqueue');
}

function loadParallel(field: Field, context: LoadContext): ChildBody['parallel'] {
  const items = isObject(field.value) ? field.at('items') : field;
  if (isEmpty(items.value ?? null)) field.error('parallel must have either items array or variable reference');
  return {
    items: typeof items.value === 'string' ? items.value : items.items().map(asWritten),
    maxConcurrent: concurrencyOf(field, context),
  };
}

function loadPassEnv(field: Field, { root }: LoadContext): ChildBody['passEnv'] {
  if (typeof field.value === 'boolean') return field.value || undefined;
  const secrets = root.at('secrets').items();
  const names = field.items().map((item) => {
    const name = item.text.trim();
    if (!VARIABLE_NAME.test(name)) item.error(`pass_env: invalid environment variable name "${name}"`);
    else if (secrets.some((secret) => secret.trimmed('name') === name)) {
      item.error(`pass_env cannot send the secret "${name}"; declare it in the child's own secrets`);
    } else if (isManagedVariable(name) || /^_(DAGU|REPRISE)_/.test(name)) {
      item.error(`pass_env cannot send "${name}", which is reserved: it is managed by the engine`);
    }
    return name;
  });
  return [...new Set(names)];
}
