import { canonicalJson, isObject, type Json, type JsonObject, textOf, tryParseJson } from '../values/json.ts';
import { compilePattern } from '../values/pattern.ts';
import type { Plan } from './plan.ts';
import { outputType } from './step-facts.ts';
import { inFull, type Notification, type StepExpectation, type TextMatch } from './test-file.ts';

/** What one execution of a step resolved. */
export interface Call {
  readonly run?: string;
  readonly with?: JsonObject;
  readonly env: (name: string) => string | undefined;
}

export interface StepOutcome {
  readonly status: string;
  readonly attempts: number;
  readonly outputs: Readonly<Record<string, string>>;
  /** The rest is absent for a step that never executed. */
  readonly stream?: (name: 'stdout' | 'stderr') => string;
  readonly call?: Call;
  readonly prompt?: string;
}

/** What a case's run did. */
export interface Outcome {
  readonly status: string;
  readonly attempts: number;
  readonly notifications: readonly Notification[];
  /** The step's last pass, with all of its executions as `attempts`. */
  step(key: string): StepOutcome;
  /** The step in each item of the loops and fan-outs around it, in their order. One entry if there are none. */
  items(key: string): StepOutcome[];
}

export interface Mismatch {
  readonly step?: string;
  /** From 1. Absent where the step is wrong in the same way for every item. */
  readonly item?: number;
  /** Such as `status`, `outputs.title`, `stdout.contains` or `timeout`. */
  readonly field: string;
  readonly expected?: Json;
  readonly actual?: Json;
}

export function compare({ testCase: { expect }, expected }: Plan, outcome: Outcome): Mismatch[] {
  const wanted = expect.notifications;
  const sent = outcome.notifications;
  return [
    ...unequal('status', expect.status, outcome.status),
    ...unequal('attempts', expect.attempts, outcome.attempts),
    ...(wanted && !pairUp(wanted, sent)
      ? [{ field: 'notifications', expected: wanted.map(describeMail), actual: sent.map(describeMail) }]
      : []),
    ...[...expected].flatMap(([key, { spelling, target, value }]) =>
      compareItems(value, key, outcome, (name) => outputType(target.step, name) === 'json').map((mismatch) => ({
        step: spelling,
        ...mismatch,
      })),
    ),
  ];
}

function compareItems(
  { attempts, items: listed, ...ofEach }: StepExpectation,
  key: string,
  outcome: Outcome,
  isJson: (output: string) => boolean,
): Mismatch[] {
  const [whole, items] = [outcome.step(key), outcome.items(key)];
  const numbered = (mismatches: readonly Mismatch[], index: number): Mismatch[] =>
    mismatches.map((mismatch) => ({ item: index + 1, ...mismatch }));
  const byItem = (items.length > 0 ? items : [whole]).map((item) => compareStep(ofEach, item, isJson));
  const isUniform = new Set(byItem.map((mismatches) => JSON.stringify(mismatches))).size === 1;
  const ofAll = isUniform ? (byItem[0] ?? []) : byItem.flatMap(numbered);
  return [
    ...ofAll.filter(({ field }) => field === 'status'),
    ...unequal('attempts', attempts, whole.attempts),
    ...ofAll.filter(({ field }) => field !== 'status'),
    ...unequal('items', listed?.length, items.length),
    ...items.flatMap((item, index) => numbered(compareStep(inFull(listed?.[index] ?? {}), item, isJson), index)),
  ];
}

function compareStep(expected: StepExpectation, actual: StepOutcome, isJson: (output: string) => boolean): Mismatch[] {
  const outputs = Object.entries(expected.outputs ?? {}).flatMap(([name, value]) => {
    const text = Object.hasOwn(actual.outputs, name) ? actual.outputs[name] : undefined;
    return unfitting(`outputs.${name}`, value, text, isJson(name));
  });
  return [
    ...unequal('status', expected.status, actual.status),
    ...unequal('attempts', expected.attempts, actual.attempts),
    ...outputs,
    ...(['stdout', 'stderr'] as const).flatMap((name) =>
      expected[name] ? unmatched(name, expected[name], actual.stream?.(name)) : [],
    ),
    ...unmatched('prompt', expected.prompt, actual.prompt),
    ...compareCall(expected.called_with, actual.call),
  ];
}

function compareCall(expected: StepExpectation['called_with'], call: Call | undefined): Mismatch[] {
  if (!expected) return [];
  if (!call) return [{ field: 'called_with' }];
  return [
    ...unmatched('called_with.run', expected.run, call.run),
    ...Object.entries(expected.with ?? {}).flatMap(([name, value]) =>
      unfitting(`called_with.with.${name}`, value, call.with?.[name]),
    ),
    ...Object.entries(expected.env ?? {}).flatMap(([name, value]) =>
      unequal(`called_with.env.${name}`, String(value), call.env(name)),
    ),
  ];
}

function unequal(field: string, expected: Json | undefined, actual: Json | undefined): Mismatch[] {
  return expected === undefined || expected === actual ? [] : [{ field, expected, actual }];
}

function unmatched(field: string, expected: string | TextMatch | undefined, actual: string | undefined): Mismatch[] {
  if (typeof expected !== 'object') return unequal(field, expected, actual);
  const { contains, matches } = expected;
  const mismatches: Mismatch[] = [];
  if (contains !== undefined && !actual?.includes(contains))
    mismatches.push({ field: `${field}.contains`, expected: contains, actual });
  if (matches !== undefined && (actual === undefined || !compilePattern(matches).test(actual)))
    mismatches.push({ field: `${field}.matches`, expected: matches, actual });
  return mismatches;
}

/** An expected string compares as text, unless the value is declared as JSON. Anything else compares as JSON. */
function unfitting(field: string, expected: Json, given: Json | undefined, isJson = false): Mismatch[] {
  if (given === undefined) return [{ field, expected }];
  if (typeof expected === 'string' && !isJson)
    return unequal(field, expected, typeof given === 'string' ? given : textOf(given));
  const parsed = typeof given === 'string' ? tryParseJson(given) : undefined;
  const actual = parsed === undefined ? given : parsed;
  return fits(expected, actual) ? [] : [{ field, expected, actual }];
}

/** Objects fit by the keys that are listed. Lists and scalars must be equal. */
function fits(expected: Json, actual: Json | undefined): boolean {
  if (actual === undefined) return false;
  if (!isObject(expected)) return canonicalJson(expected) === canonicalJson(actual);
  return isObject(actual) && Object.entries(expected).every(([key, value]) => fits(value, actual[key]));
}

/** Whether each expected mail can have a sent one of its own, with none left over. The most exact ones choose first. */
function pairUp(expected: readonly Notification[], sent: readonly Notification[]): boolean {
  const left = new Set(sent);
  const asSet = (to: readonly string[] = []): string => [...new Set(to)].sort().join('\n');
  const exactness = ({ to, step }: Notification): number => (step ? 2 : 0) + (to ? 1 : 0);
  const isPaired = ({ kind, to, step }: Notification): boolean => {
    const mail = [...left].find(
      (each) => each.kind === kind && (!to || asSet(to) === asSet(each.to)) && (!step || step === each.step),
    );
    return mail !== undefined && left.delete(mail);
  };
  return expected.toSorted((a, b) => exactness(b) - exactness(a)).every(isPaired) && left.size === 0;
}

function describeMail({ kind, to, step }: Notification): string {
  return `${kind}${step ? ` of ${step}` : ''}${to?.length ? ` to ${to.join(', ')}` : ''}`;
}
