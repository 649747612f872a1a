import { Failure } from '../../../values/failure.ts';
import { isObject, type Json, textOf } from '../../../values/json.ts';
import { splitParallelItems } from '../../../values/parallel-items.ts';
import { AS_REQUIRED, collectUnresolved, resolveText } from '../../../values/resolve.ts';
import type { Scope, UnresolvedEntry } from '../../../values/scope.ts';
import type { SuppliedParams } from '../../../workflow/params/param-set.ts';
import { paramsFromText, paramsFromValue, resolveSuppliedParams } from '../../../workflow/params/supplied.ts';
import type { ChildBody } from '../../../workflow/step.ts';
import type { ChildCall, StepAttempt } from '../../context/step-attempt.ts';
import { resolveSelector } from '../../create/selector.ts';
import { resolveItems } from '../list-items.ts';

const MAX_ITEMS = 1000;

/** The children that a step asks for: one, or one for each distinct item of `parallel`. */
export async function callsOf(body: ChildBody, attempt: StepAttempt): Promise<ChildCall[]> {
  if (!body.parallel) {
    const { scope } = attempt.context;
    const call = await callIn(scope, body, attempt, passedVariables(body, attempt));
    return [{ ...call, selector: await selectorIn(scope, attempt), about: await aboutIn(scope, body) }];
  }
  const items =
    attempt.work.node.pass.items ?? (await listItems(body.parallel.items, attempt, body.item !== undefined));
  const calls = new Map<string, ChildCall>();
  for (const item of items) {
    const call = await callForItem(body, attempt, item);
    calls.set(JSON.stringify({ ...call, item: undefined }), call);
  }
  return [...calls.values()];
}

export async function callForItem(body: ChildBody, attempt: StepAttempt, item: Json): Promise<ChildCall> {
  const { scope } = attempt.context;
  const passed = passedVariables(body, attempt);
  const itemScope = { ...scope, variables: new Map(scope.variables).set('ITEM', textOf(item)) };
  const call =
    body.params === undefined
      ? { workflow: await resolveText(body.workflow, itemScope), params: paramsOfItem(item), variables: passed }
      : await callIn(itemScope, body, attempt, { ...passed, ITEM: textOf(item) });
  return {
    ...call,
    selector: await selectorIn(itemScope, attempt),
    item: textOf(item),
    about: await aboutIn(itemScope, body),
  };
}

/** The list is recorded, so that the step goes on with the same children after a wait, a crash or a failed attempt. */
async function listItems(written: string | readonly Json[], attempt: StepAttempt, isBacklog: boolean): Promise<Json[]> {
  const { work } = attempt;
  const items = await resolveItems(written, splitParallelItems, attempt);
  // A backlog that is polled is often empty.
  if (items.length === 0 && !isBacklog) throw new Failure('parallel execution requires at least one item');
  if (items.length > MAX_ITEMS)
    throw new Failure(`parallel execution exceeds maximum limit: ${items.length} items (the most is ${MAX_ITEMS})`);

  const distinct = [...new Map(items.map((item) => [textOf(item), item])).values()];
  await work.driver.record([{ type: 'fan-out.opened', operation: work.operation.number, items: distinct }]);
  return distinct;
}

async function callIn(
  scope: Scope,
  body: ChildBody,
  { work }: StepAttempt,
  variables?: ChildCall['variables'],
): Promise<ChildCall> {
  const left: UnresolvedEntry[] = [];
  const written = await resolveSuppliedParams(body.params ?? [], (text) =>
    resolveText(text, scope, collectUnresolved(left)),
  );
  // What a model chose is data: it is never resolved, and replaces none of the step's own params.
  const chosen = paramsFromValue(work.node.chosen?.args ?? {}).values.filter(
    ({ name }) => !written.values.some((own) => own.name === name),
  );
  const given = chosen.length > 0 ? { values: [...written.values, ...chosen] } : written;
  const params = left.length > 0 ? { ...given, unresolved: left } : given;
  return { workflow: await resolveText(body.workflow, scope), params, variables };
}

/** A reference with no value is an error here, since as text it would make all items one. */
async function aboutIn(scope: Scope, { title, item, after }: ChildBody): Promise<ChildCall['about']> {
  if ((title ?? item ?? after) === undefined) return undefined;
  const resolve = async (text?: string): Promise<string | undefined> =>
    text && (await resolveText(text, scope, AS_REQUIRED)).trim();
  const about = { title: (await resolve(title)) || undefined, item: await resolve(item), after: await resolve(after) };
  if (about.item === '') throw new Failure('with.item is empty');
  return about;
}

async function selectorIn(scope: Scope, { work, step }: StepAttempt): Promise<ChildCall['selector']> {
  return work.run.engine.cluster && resolveSelector(step.workerSelector, scope);
}

function paramsOfItem(item: Json): SuppliedParams {
  return isObject(item) ? paramsFromValue(item) : paramsFromText(textOf(item));
}

/** A child has the run's own variables anyway, so only a list of names adds anything. */
function passedVariables({ passEnv }: ChildBody, { work, step, context }: StepAttempt): ChildCall['variables'] {
  if (passEnv === undefined || passEnv === true) return undefined;
  const entries = passEnv.flatMap((name) => {
    const value = context.scope.variables.get(name) ?? context.scope.inherited.get(name);
    if (value === undefined) work.run.log.notice(`step "${step.name}": pass_env names ${name}, which is not set`);
    return value === undefined ? [] : [[name, value]];
  });
  return Object.fromEntries(entries);
}
