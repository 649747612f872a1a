import { Ban, Check, ChevronDown, ChevronUp, CornerUpLeft, MessageSquare } from 'lucide-react';
import { type FocusEvent, type ReactNode, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import type { Review } from '../../../../src/services/review/review.ts';
import { Button } from '../../components/Button.tsx';
import { answerOf, textIn } from '../../components/form-values.ts';
import { useTextCheck } from '../../components/text-check.ts';
import { counted } from '../../format/numbers.ts';
import { type Jump, useReviewing } from '../context.ts';
import { type Draft, unsentComments } from '../drafts.ts';
import { Remember } from '../Lessons.tsx';
import { useIsNarrow } from '../use-layout.ts';
import { ChoiceButton } from './ChoiceButton.tsx';
import { ChoiceDialog, DiscardDialog, RejectDialog, UnsentDialog } from './Dialogs.tsx';
import { Fields, hasFields } from './Fields.tsx';
import { feedbackOf, formsFor, sizeOf } from './feedback.ts';
import { Note, SizeMeter } from './Note.tsx';
import type { Verdict } from './use-decide.ts';
import { type Choice, useDecisionKeys } from './use-decision-keys.ts';

interface ChoicesProps {
  readonly review: Review;
  readonly draft: Draft;
  readonly isBusy: boolean;
  readonly hasEvidence: boolean;
  readonly decide: (verdict: Verdict) => void;
  readonly onJump: (jump: Jump) => void;
}

const ACCEPT = { task: 'Complete task', approval: 'Approve', question: 'Send answer' };

/** The forms of an open round, and its decisions side by side. */
export function Choices({ review, draft, isBusy, hasEvidence, decide, onJump }: ChoicesProps): ReactNode {
  const { drafts } = useReviewing();
  const { kind, pushBack } = review;
  const forms = formsFor(review);
  const isNarrow = useIsNarrow();
  const [wasUnfolded, setUnfolded] = useState<boolean>();
  const isUnfolded = wasUnfolded ?? !(isNarrow && hasEvidence);
  const [dialog, setDialog] = useState<'discard' | 'reject' | 'unsent' | 'choice'>();
  // The letter of the decision that the reader has begun, and that waits for a field to be filled in.
  const [begun, setBegun] = useState<string>();
  const close = (): void => {
    setDialog(undefined);
    setBegun(undefined);
  };
  const [acceptForm, feedbackForm] = [useRef<HTMLFormElement>(null), useRef<HTMLFormElement>(null)];
  const noteField = useRef<HTMLTextAreaElement>(null);

  const comments = unsentComments(draft);
  const feedback = pushBack ? feedbackOf(pushBack, draft) : {};
  const size = sizeOf(feedback);
  const textField = pushBack?.textField;
  const note = textField === undefined ? '' : textIn(draft.feedback, textField);
  const text = String(feedback[textField ?? ''] ?? '');
  const problemWith = useTextCheck(pushBack?.form?.properties[textField ?? ''], forms.needsNote);
  // A gate's inputs serve both of its decisions.
  const acceptValues = forms.areShared ? draft.feedback : draft.completion;
  const unsent = [
    comments.length > 0 && counted(comments.length, 'line comment'),
    !forms.areShared && note.trim() && 'a note',
  ].filter(Boolean);

  /** Folded fields are shown before they are sent, and a faulty one is pointed at. */
  const isFilledIn = (form: HTMLFormElement | null): boolean => {
    if (!form || form.elements.length === 0) return true;
    if (isUnfolded) return form.reportValidity();
    flushSync(() => setUnfolded(true));
    form.querySelector<HTMLElement>('input, select, textarea')?.focus();
    return false;
  };
  const lacksNote = (problem: string): boolean => {
    noteField.current?.setCustomValidity(problem);
    return noteField.current?.reportValidity() === false;
  };
  const complete = (): void => {
    close();
    decide({ verb: 'complete', input: answerOf(review.form, acceptValues) });
  };
  const accept = (): void => {
    if (!isFilledIn(forms.areShared ? feedbackForm.current : acceptForm.current)) return;
    if (forms.areShared && lacksNote(problemWith(note))) return;
    if (unsent.length > 0) setDialog('discard');
    else complete();
  };
  const requestChanges = (): void => {
    if (!pushBack) return;
    const isSilent = textField !== undefined && !note.trim() && comments.length === 0;
    // With nothing said, the first press only goes to the note; a form that allows silence takes the second.
    if (isSilent && (forms.needsNote || !noteField.current?.dataset.asked)) {
      noteField.current?.setAttribute('data-asked', 'true');
      noteField.current?.focus();
      return;
    }
    if (lacksNote(size > pushBack.maxBytes ? 'Shorten the feedback first.' : problemWith(text))) return;
    if (isFilledIn(feedbackForm.current)) decide({ verb: 'push-back', input: feedback });
  };
  const choice = (label: string, letter: string, act: () => void): Choice => ({
    label,
    letter,
    take(): void {
      if (isBusy) return;
      // A field can take the focus only once the dialog has gone.
      flushSync(close);
      setBegun(letter);
      act();
    },
  });
  const [accepting, requesting] = [choice(ACCEPT[kind], 'A', accept), choice('Request changes', 'R', requestChanges)];
  const choices = pushBack ? [requesting, accepting] : [accepting];
  const ask = (): void => setDialog('choice');
  useDecisionKeys(choices, ask);
  const meant = forms.areShared ? choices.find(({ letter }) => letter === begun) : requesting;
  const sendFeedback = meant?.take ?? ask;
  // A visit to another window, to look something up, is no change of mind.
  const onBlur = ({ currentTarget, relatedTarget }: FocusEvent): void => {
    if (document.hasFocus() && !currentTarget.contains(relatedTarget)) setBegun(undefined);
  };

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only notices the focus leaving the fields inside.
    <div className="choices" onBlur={onBlur}>
      <div className="decision-fields">
        <Fields
          ref={feedbackForm}
          title={forms.areShared ? 'Sent with either decision' : 'Sent with “Request changes”'}
          form={forms.feedback}
          values={draft.feedback}
          isHidden={!isUnfolded}
          onChange={(values) => drafts.update(() => ({ feedback: values }))}
          onSubmit={sendFeedback}
        />
        <Fields
          ref={acceptForm}
          title={kind === 'question' ? 'Your answer' : `Sent with “${ACCEPT[kind]}”`}
          form={forms.accept}
          values={draft.completion}
          isHidden={!isUnfolded}
          onChange={(values) => drafts.update(() => ({ completion: values }))}
          onSubmit={accepting.take}
        />
      </div>
      {pushBack && <SizeMeter size={size} limit={pushBack.maxBytes} />}
      {forms.areShared && meant && (
        <p className="small muted wide-only" role="status">
          <kbd>Ctrl</kbd> <kbd>Enter</kbd> will <strong>{meant.label.toLowerCase()}</strong>.
        </p>
      )}
      <div className="decision-row">
        {pushBack && <Note ref={noteField} rule={pushBack} values={draft.feedback} onSubmit={sendFeedback} />}
        {note.trim() && (
          <Remember
            subject="the note"
            scope={draft.lessonScope}
            onChange={(lessonScope) => drafts.update(() => ({ lessonScope }))}
          />
        )}
        {comments.length > 0 && (
          <Button
            variant="ghost"
            icon={MessageSquare}
            onClick={() => setDialog('unsent')}
            aria-label={counted(comments.length, 'unsent comment')}
          >
            {isNarrow ? comments.length : `${comments.length} unsent`}
          </Button>
        )}
        {hasEvidence && (hasFields(forms.accept) || hasFields(forms.feedback)) && (
          <Button
            variant="ghost"
            icon={isUnfolded ? ChevronDown : ChevronUp}
            aria-expanded={isUnfolded}
            onClick={() => setUnfolded(!isUnfolded)}
          >
            Form
          </Button>
        )}
        <div className="decision-buttons">
          {kind === 'approval' && (
            <Button variant="danger" icon={Ban} busy={isBusy} onClick={() => setDialog('reject')}>
              Reject
            </Button>
          )}
          {pushBack && (
            <ChoiceButton
              choice={requesting}
              variant={unsent.length > 0 ? 'primary' : undefined}
              icon={CornerUpLeft}
              busy={isBusy}
            />
          )}
          <ChoiceButton
            choice={accepting}
            variant={unsent.length > 0 ? undefined : 'primary'}
            icon={Check}
            busy={isBusy}
          />
        </div>
      </div>
      {dialog === 'choice' && <ChoiceDialog choices={choices} onClose={close} />}
      {dialog === 'discard' && (
        <DiscardDialog unsent={unsent.join(' and ')} action={ACCEPT[kind]} onConfirm={complete} onClose={close} />
      )}
      {dialog === 'unsent' && <UnsentDialog comments={comments} text={text} onJump={onJump} onClose={close} />}
      {dialog === 'reject' && (
        <RejectDialog
          note={text}
          onClose={close}
          onConfirm={(reason) => {
            close();
            decide({ verb: 'reject', input: { reason } });
          }}
        />
      )}
    </div>
  );
}
