import { type FormEvent, type ReactNode, type RefObject, useId } from 'react';
import type { PushBackRule } from '../../../../src/services/review/review.ts';
import { type FormValues, textIn } from '../../components/form-values.ts';
import { counted } from '../../format/numbers.ts';
import { useReviewing } from '../context.ts';
import { submitOnModEnter } from './use-decision-keys.ts';

interface NoteProps {
  readonly ref: RefObject<HTMLTextAreaElement | null>;
  readonly rule: PushBackRule;
  readonly values: FormValues;
  readonly onSubmit: () => void;
}

/** The push-back form's text field. */
export function Note({ ref, rule: { form, textField }, values, onSubmit }: NoteProps): ReactNode {
  const { drafts } = useReviewing();
  const id = useId();
  if (textField === undefined) return null;
  const field = form?.properties[textField];
  // The usual note explains itself in a placeholder. Any other field needs its name in sight while it is filled in.
  const isUsual = textField === 'feedback';
  const label = field?.title ?? (isUsual ? 'What should change?' : textField);
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    onSubmit();
  };
  return (
    <form className="note field" noValidate onSubmit={submit} onKeyDown={submitOnModEnter}>
      {!isUsual && (
        <span>
          <label htmlFor={id}>{label}</label>
        </span>
      )}
      <textarea
        id={id}
        ref={ref}
        rows={1}
        aria-label={isUsual ? label : undefined}
        placeholder={[isUsual && label, field?.description].filter(Boolean).join(' ')}
        value={textIn(values, textField, field)}
        onChange={({ target }) => {
          target.setCustomValidity('');
          drafts.update(({ feedback }) => ({ feedback: { ...feedback, [textField]: target.value } }));
        }}
      />
    </form>
  );
}

/** Shows from half the limit on, well before anything would have to be cut. */
export function SizeMeter({ size, limit }: { size: number; limit: number }): ReactNode {
  if (size < limit / 2) return null;
  const kib = (bytes: number): string => `${Math.floor((bytes / 1024) * 10) / 10} KiB`;
  return (
    <p className="row small size-meter" data-over={size > limit}>
      <progress value={size} max={limit} aria-label="Size of the feedback" />
      <span role={size > limit ? 'alert' : undefined}>
        {size > limit
          ? `The feedback is ${counted(size - limit, 'byte')} over its limit of ${kib(limit)}.`
          : `The feedback takes ${kib(size)} of the ${kib(limit)} that can be sent.`}
      </span>
    </p>
  );
}
