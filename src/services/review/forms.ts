import { MAX_FEEDBACK_BYTES } from '../../run/decisions.ts';
import type { Form, FormField } from '../../workflow/form.ts';
import { type Approval, type Step, taskOf } from '../../workflow/step.ts';
import type { Review } from './review.ts';

const ASKS_FOR_PROSE = /feedback|comment|guidance|note|reason|message|instruction|change|why/i;

/** What each decision asks for. A gate's inputs are put as a form too, so that one interface serves both. */
export function formsOf(step: Step): Pick<Review, 'form' | 'pushBack'> {
  const { approval } = step;
  const task = taskOf(step);
  const rule = (rewindTo: string, form?: Form): Review['pushBack'] => ({
    rewindTo,
    form,
    textField: textFieldOf(form),
    maxBytes: MAX_FEEDBACK_BYTES,
  });
  if (task) return { form: task.form, pushBack: task.pushBack && rule(task.pushBack.rewindTo, task.pushBack.form) };
  if (!approval) return {};
  // A gate that names no inputs takes any with a push-back.
  if (approval.input.length === 0) return { pushBack: rule(approval.rewindTo, gateForm(approval, ['feedback'])) };
  const form = gateForm(approval, approval.input);
  return { form, pushBack: rule(approval.rewindTo, form) };
}

function gateForm({ required }: Approval, names: readonly string[]): Form {
  const properties = Object.fromEntries(names.map((name): [string, FormField] => [name, { type: 'string' }]));
  return { type: 'object', properties, required, additionalProperties: false };
}

/** The field that takes free text: one named for it, else a required one, else the first. */
export function textFieldOf(form: Form | undefined): string | undefined {
  const free = Object.entries(form?.properties ?? {})
    .filter(([, field]) => field.type === 'string' && !field.enum && !field.oneOf && !field.pattern)
    .map(([name]) => name);
  return (
    free.find((name) => name.toLowerCase() === 'feedback') ??
    free.find((name) => ASKS_FOR_PROSE.test(name)) ??
    free.find((name) => form?.required?.includes(name)) ??
    free[0]
  );
}
