import type { FormEvent, ReactNode, RefObject } from 'react';
import type { Form } from '../../../../src/workflow/form.ts';
import type { FormValues } from '../../components/form-values.ts';
import { SchemaForm } from '../../components/SchemaForm.tsx';
import { submitOnModEnter } from './use-decision-keys.ts';

interface FieldsProps {
  readonly ref: RefObject<HTMLFormElement | null>;
  /** For a form that has none of its own. */
  readonly title: string;
  readonly form?: Form;
  readonly values: FormValues;
  readonly isHidden: boolean;
  readonly onChange: (values: FormValues) => void;
  readonly onSubmit: () => void;
}

export function hasFields(form: Form | undefined): boolean {
  return Object.keys(form?.properties ?? {}).length > 0;
}

/** One decision's form. It is there, unseen, even when it has no fields. */
export function Fields({ ref, title, form, values, isHidden, onChange, onSubmit }: FieldsProps): ReactNode {
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    onSubmit();
  };
  return (
    <form ref={ref} hidden={isHidden || !hasFields(form)} noValidate onSubmit={submit} onKeyDown={submitOnModEnter}>
      <h3 className="muted small verbatim">{form?.title ?? title}</h3>
      {form?.description && <p className="muted small verbatim">{form.description}</p>}
      {form && <SchemaForm form={form} values={values} onChange={onChange} />}
    </form>
  );
}
