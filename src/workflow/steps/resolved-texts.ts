import { isObject } from '../../values/json.ts';
import type { ActionCatalog } from '../action-spec.ts';
import type { Field } from '../source/field.ts';
import { envEntries } from './env.ts';
import type { LoadedStep } from './load-context.ts';
import { commandText } from './run-body.ts';

export interface ResolvedText {
  readonly text: string;
  readonly field: Field;
  /** What notices call the place, when that is not the field's own path. */
  readonly path?: string;
  /** The variable that an `env` entry sets. */
  readonly sets?: string;
  /** It is resolved once for each item of the step's own loop. */
  readonly perItem?: boolean;
  /** A reference here adds no edge. */
  readonly infersNothing?: boolean;
}

const POLICY_TEXTS = ['condition', 'limit', 'interval_sec', 'max_interval_sec'];

export function textsIn(field: Field | undefined): ResolvedText[] {
  if (typeof field?.value === 'string') return [{ text: field.value, field }];
  if (Array.isArray(field?.value)) return field.items().flatMap(textsIn);
  return isObject(field?.value) ? field.entries().flatMap(([, part]) => textsIn(part)) : [];
}

/** Entries are numbered in the order in which they resolve, whichever form `env` has. */
export function envTexts(owner: Field): ResolvedText[] {
  return envEntries(owner.get('env')).map(({ name, value, field }, index) => ({
    text: value,
    field,
    path: owner.at('env').withValue([]).at(index).path,
    sets: name,
  }));
}

export function conditionTexts(owner: Field): ResolvedText[] {
  return (owner.get('preconditions')?.items() ?? []).flatMap((item, index) => {
    if (typeof item.value !== 'string') return [...textsAt(item, ['condition', 'eval']), ...thresholdTexts(item)];
    return [
      { text: item.value, field: item, path: owner.at('preconditions').withValue([]).at(index, 'condition').path },
    ];
  });
}

export function textsAt(owner: Field | undefined, keys: readonly string[]): ResolvedText[] {
  return keys.flatMap((key) => textsIn(owner?.get(key)));
}

/** The step's own texts, without those of its `foreach` body. */
export function stepTexts(loaded: LoadedStep, catalog: ActionCatalog): ResolvedText[] {
  const { field } = loaded;
  const loop = field.get('foreach');
  const repeat = field.get('repeat_policy');
  return [
    ...callTexts(loaded, catalog),
    ...textsAt(field, ['working_dir', 'stdin', 'parallel', 'worker_selector', 'container']),
    ...envTexts(field),
    ...conditionTexts(field),
    ...outputTexts(field),
    ...textsAt(field.get('retry_policy'), POLICY_TEXTS),
    ...textsAt(repeat, POLICY_TEXTS),
    ...textsAt(field, ['checks', 'best_of']),
    ...(repeat ? thresholdTexts(repeat) : []),
    ...textsAt(loop, ['items']),
    ...textsAt(loop, ['key', 'collect']).map((text) => ({ ...text, perItem: true, infersNothing: true })),
  ];
}

function thresholdTexts(condition: Field): ResolvedText[] {
  const text = condition.string('expected');
  return text?.startsWith('num:') ? [{ text, field: condition.at('expected'), infersNothing: true }] : [];
}

function callTexts({ call, step: { body } }: LoadedStep, catalog: ActionCatalog): ResolvedText[] {
  if (call?.kind === 'run') {
    const commands = (call.command?.items() ?? []).map((field) => ({ text: commandText(field) ?? '', field }));
    return [...commands, ...textsIn(call.script), ...textsIn(call.inputs)];
  }
  if (call?.kind !== 'action') return [];
  if (body.kind === 'task') return textsAt(call.inputs, ['prompt', 'artifacts']);
  if (body.kind === 'router') {
    const routes = call.inputs.at('routes').entries();
    const thresholds = routes.filter(([pattern]) => pattern.startsWith('num:'));
    return [
      ...textsAt(call.inputs, ['value']),
      ...thresholds.map(([text, field]) => ({ text, field, infersNothing: true })),
    ];
  }
  const literal = body.kind === 'action' ? (catalog.get(body.action)?.literalInputs?.(body.inputs) ?? []) : [];
  return call.inputs.entries().flatMap(([key, input]) => (literal.includes(key) ? [] : textsIn(input)));
}

function outputTexts(step: Field): ResolvedText[] {
  const paths = ['stdout', 'stderr'].flatMap((key) => {
    const stream = step.get(key);
    return textsIn(isObject(stream?.value) ? stream.get('artifact') : stream);
  });
  const entries = [step.get('output'), step.get('stdout')?.get('outputs')?.get('fields')].flatMap(
    (map) => map?.entries() ?? [],
  );
  const values = entries.flatMap(([, entry]) => {
    const isSource = ['from', 'decode', 'select'].some((key) => entry.has(key));
    return isSource ? textsAt(entry, ['path']) : textsIn(entry);
  });
  return [...paths, ...values];
}
