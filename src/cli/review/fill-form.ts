import { textFieldOf } from '../../services/review/forms.ts';
import { Failure } from '../../values/failure.ts';
import type { Form, FormField } from '../../workflow/form.ts';
import { canonicalAnswer } from '../../workflow/forms/answer.ts';
import { print } from '../print/output.ts';
import { readText } from './keyboard.ts';

/** Asks for each field, and keeps the answers in `draft`. Returns false if the person backs out. */
export async function fillForm(form: Form | undefined, draft: Map<string, string>): Promise<boolean> {
  if (!form) return true;
  for (const text of [form.title, form.description]) if (text) print(text);
  for (const [name, field] of Object.entries(form.properties)) {
    const isRequired = form.required?.includes(name) === true && field.default === undefined;
    const isProse = name === textFieldOf(form);
    print(question(name, field, [isRequired ? 'required' : 'optional', ...(isProse ? ['an empty line ends it'] : [])]));
    for (;;) {
      const { text, isCancelled } = await readText(draft.get(name) ?? '', isProse);
      if (text === '') draft.delete(name);
      else
        draft.set(name, field.type === 'boolean' ? text.replace(/^y(es)?$/i, 'true').replace(/^no?$/i, 'false') : text);
      if (isCancelled) return false;
      const problem = problemWith(name, field, draft.get(name), isRequired);
      if (!problem) break;
      print(problem);
      if (!isProse) draft.delete(name);
    }
  }
  return true;
}

function question(name: string, field: FormField, hints: readonly string[]): string {
  const choices = field.enum ?? field.oneOf?.map((each) => `${each.const}${each.title ? ` = ${each.title}` : ''}`);
  const kind = choices?.join(' | ') ?? (field.type === 'boolean' ? 'yes | no' : field.type !== 'string' && field.type);
  const facts = [kind, field.default !== undefined && `default ${field.default}`, ...hints].filter(Boolean);
  return `${field.title ?? name} (${facts.join('; ')})${field.description ? `\n${field.description}` : ''}`;
}

/** Validates one field as the engine will, so that a mistake does not mean typing the whole form again. */
function problemWith(
  name: string,
  field: FormField,
  text: string | undefined,
  isRequired: boolean,
): string | undefined {
  if (text === undefined) return isRequired ? `${name} is required` : undefined;
  try {
    const form: Form = { type: 'object', properties: { [name]: field }, additionalProperties: false };
    canonicalAnswer(form, { pairs: new Map([[name, text]]) });
    return undefined;
  } catch (error) {
    if (error instanceof Failure) return error.message;
    throw error;
  }
}
