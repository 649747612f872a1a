import './schema-form.css';
import { type ReactNode, useId } from 'react';
import type { FormField } from '../../../src/workflow/form.ts';
import { choicesOf, type FormSchema, type FormValues, textIn } from './form-values.ts';
import { useTextCheck } from './text-check.ts';

interface SchemaFormProps {
  readonly form: FormSchema;
  readonly values: FormValues;
  readonly onChange: (values: FormValues) => void;
}

/** The fields of a flat JSON Schema. Put it in a `<form>`, which checks them, and read it with `answerOf`. */
export function SchemaForm({ form, values, onChange }: SchemaFormProps): ReactNode {
  return (
    <div className="schema-form">
      {Object.entries(form.properties).map(([name, field]) => (
        <Field
          key={name}
          name={name}
          field={field}
          required={form.required?.includes(name) ?? false}
          text={textIn(values, name, field)}
          onChange={(text) => onChange({ ...values, [name]: text })}
        />
      ))}
    </div>
  );
}

interface FieldProps {
  readonly name: string;
  readonly field: FormField;
  readonly required: boolean;
  readonly text: string;
  readonly onChange: (text: string) => void;
}

function Field(props: FieldProps): ReactNode {
  const { name, field, required, text } = props;
  const id = useId();
  const chosen = field.oneOf?.find((choice) => String(choice.const) === text);
  const hint = [field.description, chosen?.description, limitsOf(field)].filter(Boolean).join(' ');
  return (
    <div className="field">
      <span>
        <label htmlFor={id}>{field.title ?? name}</label>
        {!required && <span className="muted"> (optional)</span>}
      </span>
      <Control {...props} id={id} hintId={hint ? `${id}hint` : undefined} />
      {hint && (
        <span id={`${id}hint`} className="muted small verbatim">
          {hint}
        </span>
      )}
    </div>
  );
}

function Control({
  field,
  required,
  text,
  onChange,
  id,
  hintId,
}: FieldProps & { id: string; hintId?: string }): ReactNode {
  // A control has no `name`: one called `submit` or `action` would take the place of the form's own member.
  const common = {
    id,
    required,
    value: text,
    'aria-describedby': hintId,
    onChange: (event: { target: { value: string } }): void => onChange(event.target.value),
  };
  const problemWith = useTextCheck(field, required);
  const choices = choicesOf(field);
  if (choices) {
    return (
      <select {...common}>
        {field.default === undefined && <option value="">Choose…</option>}
        {choices.map(({ value, title }) => (
          <option key={String(value)} value={String(value)}>
            {title}
          </option>
        ))}
      </select>
    );
  }
  // The `maxLength` attribute would cut pasted text short without a word.
  if (field.type === 'string')
    return <textarea {...common} rows={1} ref={(area) => area?.setCustomValidity(problemWith(text))} />;
  if (field.type === 'number')
    return <input {...common} type="number" step="any" min={field.minimum} max={field.maximum} />;
  const checkExact = (input: HTMLInputElement | null): void =>
    input?.setCustomValidity(Math.abs(Number(text)) > Number.MAX_SAFE_INTEGER ? 'This is too large to be exact.' : '');
  const min = field.minimum === undefined ? undefined : Math.ceil(field.minimum);
  return <input {...common} type="number" step={1} min={min} max={field.maximum} ref={checkExact} />;
}

function limitsOf({ minimum, maximum, minLength, maxLength, pattern }: FormField): string {
  const range = (low: number | undefined, high: number | undefined, unit: string): string | undefined => {
    if (low !== undefined && high !== undefined) return `From ${low} to ${high}${unit}.`;
    if (low !== undefined) return `At least ${low}${unit}.`;
    return high === undefined ? undefined : `At most ${high}${unit}.`;
  };
  const length = range(minLength === 1 ? undefined : minLength || undefined, maxLength, ' characters');
  return [range(minimum, maximum, ''), length, pattern && `Must match ${pattern}`].filter(Boolean).join(' ');
}
