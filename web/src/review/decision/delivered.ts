import { useEffect } from 'react';
import { formatComments, parseComments } from '../../../../src/services/review/comments/line-comments.ts';
import type { Review, ReviewDecision } from '../../../../src/services/review/review.ts';
import { useSession } from '../../api/session.ts';
import { answerOf } from '../../components/form-values.ts';
import { type Draft, type DraftStore, useDraft } from '../drafts.ts';
import { feedbackOf, formsFor } from './feedback.ts';

/**
 * Takes out of the draft whatever one of the reader's own decisions has delivered. The page may never have heard that
 * it did: the reply was lost, the tab was closed, or the same words were sent from a terminal.
 */
export function useDropDelivered(drafts: DraftStore, review: Review): void {
  const { name } = useSession();
  const checkedRound = useDraft(drafts, (draft) => draft.checkedRound);
  useEffect(() => {
    for (const { number, decision } of review.rounds.slice(checkedRound)) {
      if (!decision) continue;
      drafts.update((draft) => ({
        checkedRound: number,
        ...(decision.by === name && emptied(review, decision, draft)),
      }));
    }
  }, [drafts, review, name, checkedRound]);
}

/** The parts of the draft that the decision holds, made empty. */
function emptied(review: Review, { kind, input, comments }: ReviewDecision, draft: Draft): Partial<Draft> {
  const { form, pushBack } = review;
  const holds = (answer: object): boolean =>
    Object.entries(answer).every(([name, value]) => String(value) === String(input[name]));
  if (kind === 'completed') {
    const part = formsFor(review).areShared ? 'feedback' : 'completion';
    return holds(answerOf(form, draft[part])) ? { [part]: {} } : {};
  }
  if (kind !== 'pushed-back' || !pushBack) return {};
  const { textField = '' } = pushBack;
  const { [textField]: text = '', ...others } = feedbackOf(pushBack, draft);
  const delivered = formatComments({ note: String(input[textField] ?? ''), comments });
  const isSame = formatComments(parseComments(String(text))).trim() === delivered.trim() && holds(others);
  return isSame ? { feedback: {}, lessonScope: undefined, comments: [] } : {};
}
