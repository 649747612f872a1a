import type { LoopEntry } from '../../run/events.ts';
import type { Graph } from '../../run/node.ts';
import { stepValues } from '../../run/step-context.ts';
import { parseJson } from '../../values/exact-json.ts';
import { Failure, messageOf } from '../../values/failure.ts';
import type { Json } from '../../values/json.ts';
import { findReferences } from '../../values/references.ts';
import { resolveText } from '../../values/resolve.ts';
import type { Scope, StepValues } from '../../values/scope.ts';
import type { ForeachBody } from '../../workflow/step.ts';
import type { BodyResult, StepAttempt } from './body.ts';
import { resolveItems } from './list-items.ts';

const MAX_ITEMS = 1000;

interface ItemReport {
  readonly index: number;
  readonly key: string;
  readonly status: 'succeeded' | 'failed';
  readonly outputs?: Record<string, string>;
  readonly error?: string;
}

/** Opens the loop, whose body steps the run machine then runs like any others, and reports on them at the end. */
export async function runLoop(body: ForeachBody, attempt: StepAttempt): Promise<BodyResult> {
  const { work, streams, signal } = attempt;
  const operation = work.operation.number;
  if (!work.node.pass.loop)
    await work.driver.record([{ type: 'loop.opened', operation, items: await entriesOf(body, attempt) }]);

  const stop = (): void => void work.driver.record([{ type: 'loop.stopped', operation }]);
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  await work.driver.until(() => (work.node.pass.loop?.tally.active ?? 0) === 0);
  signal.removeEventListener('abort', stop);

  const { loop } = work.node.pass;
  if (!loop) throw new Failure('the loop was reset');
  if (loop.tally.waiting > 0 && !signal.aborted) return { outcome: 'waiting' };
  const items = await Promise.all(
    loop.entries.map((entry, index) => report(body, attempt, { ...entry, index }, loop.items[index])),
  );
  const outputs = items.filter(({ status }) => status === 'succeeded').map((item) => item.outputs ?? {});
  const summary = { total: items.length, succeeded: outputs.length, failed: items.length - outputs.length };
  streams.write('stdout', `${JSON.stringify({ summary, items, outputs })}\n`);

  signal.throwIfAborted();
  if (summary.failed === 0) return {};
  if (summary.succeeded > 0) return { outcome: 'partially_succeeded' };
  throw new Failure(`all ${summary.total} foreach item bodies failed; the first: ${items[0]?.error}`);
}

async function entriesOf(body: ForeachBody, attempt: StepAttempt): Promise<LoopEntry[]> {
  const { scope } = attempt.place;
  const values = await resolveItems(body.items, parseItems, attempt);
  if (values.length > MAX_ITEMS) throw new Failure(`foreach has ${values.length} items; the maximum is ${MAX_ITEMS}`);
  const entries = new Map<string, LoopEntry>();
  for (const [index, value] of values.entries()) {
    const key =
      body.key === undefined
        ? String(index)
        : await resolveText(body.key, { ...scope, item: { as: body.as, index, value } });
    if (key.trim() === '') throw new Failure(`foreach.key resolved to an empty string for item ${index}`);
    if (entries.has(key)) throw new Failure(`duplicate foreach item key "${key}"`);
    entries.set(key, { key, value });
  }
  return [...entries.values()];
}

function parseItems(text: string): Json[] {
  const value = parseJson(text);
  if (Array.isArray(value)) return value;
  throw new Failure('foreach.items string must resolve to a JSON array');
}

async function report(
  body: ForeachBody,
  { work, place }: StepAttempt,
  item: LoopEntry & { readonly index: number },
  graph?: Graph,
): Promise<ItemReport> {
  const { index, key } = item;
  const nodes = [...(graph?.nodes.values() ?? [])];
  if (!graph || nodes.some(({ status }) => status === 'not_started'))
    return { index, key, status: 'failed', error: 'stopped' };
  const failed =
    nodes.find(({ status, pass }) => status === 'failed' && !pass.tolerated) ??
    nodes.find(({ status }) => status === 'aborted');
  if (failed) return { index, key, status: 'failed', error: failed.pass.error ?? failed.status };
  if (body.collect.size === 0) return { index, key, status: 'succeeded' };

  const published = nodes.flatMap(({ pass }) => Object.entries(pass.published?.variables ?? {}));
  const scope: Scope = {
    ...place.scope,
    variables: new Map([...place.scope.variables, ...published]),
    item: { as: body.as, ...item },
    step(id: string): StepValues | undefined {
      const own = nodes.find(({ step }) => step.id === id);
      return own ? stepValues(work.state, own) : place.scope.step?.(id);
    },
  };
  try {
    const collected = [...body.collect].map(async ([name, text]) => [name, await collect(name, text, scope)]);
    return { index, key, status: 'succeeded', outputs: Object.fromEntries(await Promise.all(collected)) };
  } catch (error) {
    return { index, key, status: 'failed', error: messageOf(error) };
  }
}

async function collect(name: string, text: string, scope: Scope): Promise<string> {
  for (const reference of findReferences(text).filter(({ path }) => path[0] === 'steps' || path[0] === 'foreach')) {
    const isUnresolved = (await resolveText(reference.text, scope)) === reference.text;
    if (isUnresolved) throw new Failure(`foreach.collect.${name}: unresolved reference ${reference.text}`);
  }
  return resolveText(text, scope);
}
