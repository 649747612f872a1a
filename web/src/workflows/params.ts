import type { ParamDef } from '../../../src/api/schemas/steps.ts';
import { answerOf, type FormSchema, type FormValues } from '../components/form-values.ts';

export function formOf(params: readonly ParamDef[]): FormSchema {
  const fields = params.map(({ name, required: _, computed, ...field }) => {
    const description = [field.description, 'Leave it empty to have the workflow work it out.']
      .filter(Boolean)
      .join(' ');
    return [name, computed ? { ...field, default: undefined, description } : field];
  });
  const required = params.filter((param) => param.required && !param.computed).map(({ name }) => name);
  return { properties: Object.fromEntries(fields), required };
}

/** The API's `name="value"` text for the fields that were filled in. The server supplies the rest, as it does anywhere. */
export function paramsText(form: FormSchema, values: FormValues): string {
  return Object.entries(answerOf(form, values))
    .filter(([name]) => Object.hasOwn(values, name))
    .map(([name, value]) => `${name}="${String(value).replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`)
    .join(' ');
}
