import { Ban, Check, ChevronDown, ChevronUp, CornerUpLeft, MessageSquare } from 'lucide-react';
import { type MouseEvent, type ReactNode, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import type { Review } from '../../../../src/engine/review/review.ts';
import { Button } from '../../components/Button.tsx';
import { answerOf, textIn } from '../../components/form-values.ts';
import { counted } from '../../format/numbers.ts';
import { type Jump, useReviewing } from '../context.ts';
import { type Draft, unsentComments } from '../drafts.ts';
import { useIsNarrow } from '../use-layout.ts';
import { DiscardDialog, RejectDialog, UnsentDialog } from './Dialogs.tsx';
import { Fields, hasFields } from './Fields.tsx';
import { feedbackOf, formsFor, sizeOf } from './feedback.ts';
import { Note, SizeMeter } from './Note.tsx';
import type { Verdict } from './use-decide.ts';
import { useDecisionKey } from './use-decision-keys.ts';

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
  const [dialog, setDialog] = useState<'discard' | 'reject' | 'unsent'>();
  const close = (): void => setDialog(undefined);
  const [acceptForm, feedbackForm] = [useRef<HTMLFormElement>(null), useRef<HTMLFormElement>(null)];
  const noteField = useRef<HTMLTextAreaElement>(null);

  const comments = unsentComments(draft);
  const feedback = pushBack ? feedbackOf(pushBack, draft) : {};
  const size = sizeOf(feedback);
  const textField = pushBack?.textField;
  const note = textField === undefined ? '' : textIn(draft.feedback, textField);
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
    if (isBusy || !isFilledIn(forms.areShared ? feedbackForm.current : acceptForm.current)) return;
    if (forms.areShared && lacksNote(forms.needsNote && !note.trim() ? 'Fill this in first.' : '')) return;
    if (unsent.length > 0) setDialog('discard');
    else complete();
  };
  const requestChanges = (): void => {
    if (isBusy || !pushBack) return;
    const isSilent = textField !== undefined && !note.trim() && comments.length === 0;
    // With nothing said, the first press only goes to the note; a form that allows silence takes the second.
    if (isSilent && (forms.needsNote || !noteField.current?.dataset.asked)) {
      noteField.current?.setAttribute('data-asked', 'true');
      noteField.current?.focus();
      return;
    }
    if (lacksNote(size > pushBack.maxBytes ? 'Shorten the feedback first.' : '')) return;
    if (isFilledIn(feedbackForm.current)) decide({ verb: 'push-back', input: feedback });
  };
  useDecisionKey('A', accept);
  useDecisionKey('R', requestChanges);
  // The second press of a double one would land on the next run's button.
  const once = (act: () => void) => (event: MouseEvent) => event.detail < 2 && act();

  return (
    <>
      <div className="decision-fields">
        <Fields
          ref={feedbackForm}
          title={forms.areShared ? 'Sent with either decision' : 'Sent with “Request changes”'}
          form={forms.feedback}
          values={draft.feedback}
          isHidden={!isUnfolded}
          onChange={(values) => drafts.update(() => ({ feedback: values }))}
          onSubmit={requestChanges}
        />
        <Fields
          ref={acceptForm}
          title={kind === 'question' ? 'Your answer' : `Sent with “${ACCEPT[kind]}”`}
          form={forms.accept}
          values={draft.completion}
          isHidden={!isUnfolded}
          onChange={(values) => drafts.update(() => ({ completion: values }))}
          onSubmit={accept}
        />
      </div>
      {pushBack && <SizeMeter size={size} limit={pushBack.maxBytes} />}
      <div className="decision-row">
        {pushBack && <Note ref={noteField} rule={pushBack} values={draft.feedback} onSubmit={requestChanges} />}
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
            <Button
              variant={unsent.length > 0 ? 'primary' : undefined}
              icon={CornerUpLeft}
              busy={isBusy}
              aria-keyshortcuts="Shift+R"
              onClick={once(requestChanges)}
            >
              Request changes <kbd aria-hidden>⇧R</kbd>
            </Button>
          )}
          <Button
            variant={unsent.length > 0 ? undefined : 'primary'}
            icon={Check}
            busy={isBusy}
            aria-keyshortcuts="Shift+A"
            onClick={once(accept)}
          >
            {ACCEPT[kind]} <kbd aria-hidden>⇧A</kbd>
          </Button>
        </div>
      </div>
      {dialog === 'discard' && (
        <DiscardDialog unsent={unsent.join(' and ')} action={ACCEPT[kind]} onConfirm={complete} onClose={close} />
      )}
      {dialog === 'unsent' && (
        <UnsentDialog
          comments={comments}
          text={String(feedback[textField ?? ''] ?? '')}
          onJump={onJump}
          onClose={close}
        />
      )}
      {dialog === 'reject' && (
        <RejectDialog
          note={String(feedback[textField ?? ''] ?? '')}
          onClose={close}
          onConfirm={(reason) => {
            close();
            decide({ verb: 'reject', input: { reason } });
          }}
        />
      )}
    </>
  );
}
