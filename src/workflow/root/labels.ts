import { isObject } from '../../values/json.ts';
import { type Field, isScalar } from '../source/field.ts';

export function loadLabels(root: Field): string[] {
  const field = root.get('labels') ?? root.get('tags');
  const written =
    typeof field?.value === 'string' ? splitLabels(field.value) : (field?.items() ?? []).flatMap(labelsOf);
  return normalLabels(written);
}

export function normalLabels(written: readonly string[]): string[] {
  const labels = written.map((label) =>
    label
      .trim()
      .replace(/\s?=\s?/, '=')
      .toLowerCase(),
  );
  return [...new Set(labels.filter((label) => label !== ''))];
}

/** `a, b`, or `team=core tier=1`. */
function splitLabels(text: string): string[] {
  return text.split(text.includes('=') && !text.includes(',') ? /\s+/ : ',');
}

function labelsOf(item: Field): string[] {
  if (!isObject(item.value)) return [item.text];
  return item.entries().map(([key, value]) => {
    if (!isScalar(value) && value.value !== null) value.error(`the value of label "${key}" must be text`);
    return value.text === '' ? key : `${key}=${value.text}`;
  });
}
