import type { Scalar } from '../../../src/values/json.ts';
import type { FormField } from '../../../src/workflow/form.ts';

/** A flat JSON Schema: a task's form, or a workflow's typed params. */
export interface FormSchema {
  readonly properties: Readonly<Record<string, FormField>>;
  readonly required?: readonly string[];
}

/** What has been typed, by field. A field that is absent shows its default. */
export type FormValues = Readonly<Record<string, string>>;

export function textIn(values: FormValues, name: string, field?: FormField): string {
  return Object.hasOwn(values, name) ? (values[name] ?? '') : String(field?.default ?? '');
}

export function choicesOf(field: FormField): { value: Scalar; title: string }[] | undefined {
  const listed = field.oneOf ?? field.enum?.map((value) => ({ const: value, title: undefined }));
  if (listed) return listed.map((choice) => ({ value: choice.const, title: choice.title ?? String(choice.const) }));
  if (field.type !== 'boolean') return undefined;
  return [
    { value: true, title: 'Yes' },
    { value: false, title: 'No' },
  ];
}

/** The typed object that the form stands for. A field left empty is left out, unless that would bring back a default. */
export function answerOf(form: FormSchema | undefined, values: FormValues): Record<string, Scalar> {
  const entries = Object.entries(form?.properties ?? {}).flatMap(([name, field]): [string, Scalar][] => {
    const text = textIn(values, name, field);
    const choice = choicesOf(field)?.find(({ value }) => String(value) === text);
    if (choice) return [[name, choice.value]];
    if (field.type === 'string') return text === '' && field.default === undefined ? [] : [[name, text]];
    return text.trim() === '' ? [] : [[name, Number(text)]];
  });
  return Object.fromEntries(entries);
}
