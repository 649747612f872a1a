import type { Lesson } from '../../../../src/run/lessons/lessons.ts';
import { formatComments } from '../../../../src/services/review/comments/line-comments.ts';
import type { PushBackRule, Review } from '../../../../src/services/review/review.ts';
import type { Scalar } from '../../../../src/values/json.ts';
import type { Form } from '../../../../src/workflow/form.ts';
import { answerOf, textIn } from '../../components/form-values.ts';
import { type Draft, unsentComments } from '../drafts.ts';

/** What a push-back would send: the form, with the line comments after the note in its text field. */
export function feedbackOf({ form, textField }: PushBackRule, draft: Draft): Record<string, Scalar> {
  if (textField === undefined) return answerOf(form, draft.feedback);
  const note = textIn(draft.feedback, textField, form?.properties[textField]);
  return answerOf(form, { ...draft.feedback, [textField]: formatComments({ note, comments: unsentComments(draft) }) });
}

/** The note and the line comments that are ticked to be remembered. */
export function lessonsOf({ textField }: PushBackRule, draft: Draft): Lesson[] {
  const note = {
    text: textField === undefined ? '' : textIn(draft.feedback, textField),
    lessonScope: draft.lessonScope,
  };
  return [note, ...unsentComments(draft)].flatMap(({ text, lessonScope }) =>
    lessonScope !== undefined && text.trim() ? { text, paths: [lessonScope] } : [],
  );
}

/** As the engine measures it. */
export function sizeOf(feedback: Record<string, Scalar>): number {
  const texts = Object.entries(feedback).map(([name, value]) => [name, String(value)]);
  return new TextEncoder().encode(JSON.stringify(Object.fromEntries(texts))).length;
}

export interface DecisionForms {
  readonly accept?: Form;
  /** Without its text field, which has a place of its own. */
  readonly feedback?: Form;
  /** The feedback's fields go with either decision, as a gate's inputs do. */
  readonly areShared: boolean;
  readonly needsNote: boolean;
}

export function formsFor({ kind, form, pushBack }: Review): DecisionForms {
  const areShared = kind === 'approval' && form !== undefined;
  const others = Object.entries(pushBack?.form?.properties ?? {}).filter(([name]) => name !== pushBack?.textField);
  return {
    accept: areShared ? undefined : form,
    feedback: pushBack?.form && { ...pushBack.form, properties: Object.fromEntries(others) },
    areShared,
    needsNote: pushBack?.form?.required?.some((name) => name === pushBack.textField) ?? false,
  };
}
