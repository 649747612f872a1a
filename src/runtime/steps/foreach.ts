import type { LoopEntry } from '../../run/events.ts';
import type { Graph, Loop } from '../../run/node.ts';
import { itemFailure, joinShortfalls, shortfallOfGraph } from '../../run/shortfall.ts';
import { stepValues } from '../../run/step-context.ts';
import { parseJson } from '../../values/exact-json.ts';
import { Failure, messageOf } from '../../values/failure.ts';
import type { Json } from '../../values/json.ts';
import { AS_REQUIRED, resolveText } from '../../values/resolve.ts';
import type { Scope, StepValues } from '../../values/scope.ts';
import type { ForeachBody } from '../../workflow/step.ts';
import type { StepAttempt } from '../context/step-attempt.ts';
import type { BodyResult } from './body.ts';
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
  await work.driver.until(work.operation, () => (work.node.pass.loop?.tally.active ?? 0) === 0);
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
  return loopResult(loop, items);
}

export function loopResult(loop: Loop, items: readonly Omit<ItemReport, 'key'>[]): BodyResult {
  const failed = items.filter(({ status }) => status === 'failed');
  if (failed.length === 0) {
    const shortfall = joinShortfalls(loop.items.map(shortfallOfGraph));
    return shortfall ? { outcome: 'partially_succeeded', shortfall } : {};
  }
  const failedItems = failed.map(({ index }) => index);
  const first = `the first: ${failed[0]?.error}`;
  if (failed.length === items.length) {
    const error = `all ${items.length} foreach item bodies failed; ${first}`;
    return { outcome: 'failed', exitCode: 1, error, failedItems };
  }
  const reason = `${failed.length} of ${items.length} foreach items failed; ${first}`;
  return { outcome: 'partially_succeeded', shortfall: { reason }, failedItems };
}

async function entriesOf(body: ForeachBody, attempt: StepAttempt): Promise<LoopEntry[]> {
  const { scope } = attempt.context;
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
  { work, context }: StepAttempt,
  item: LoopEntry & { readonly index: number },
  graph?: Graph,
): Promise<ItemReport> {
  const { index, key } = item;
  const error = itemFailure(graph);
  if (error !== undefined) return { index, key, status: 'failed', error };
  if (body.collect.size === 0) return { index, key, status: 'succeeded' };

  const nodes = [...(graph?.nodes.values() ?? [])];
  const published = nodes.flatMap(({ pass }) => Object.entries(pass.published?.variables ?? {}));
  const scope: Scope = {
    ...context.scope,
    variables: new Map([...context.scope.variables, ...published]),
    item: { as: body.as, ...item },
    step(id: string): StepValues | undefined {
      const own = nodes.find(({ step }) => step.id === id);
      return own ? stepValues(work.state, own) : context.scope.step?.(id);
    },
  };
  try {
    const collected = [...body.collect].map(async ([name, text]) => [name, await collect(name, text, scope)]);
    return { index, key, status: 'succeeded', outputs: Object.fromEntries(await Promise.all(collected)) };
  } catch (error) {
    return { index, key, status: 'failed', error: messageOf(error) };
  }
}

function collect(name: string, text: string, scope: Scope): Promise<string> {
  return resolveText(text, scope, AS_REQUIRED).catch((error: unknown) => {
    throw new Failure(`foreach.collect.${name}: ${messageOf(error)}`);
  });
}
