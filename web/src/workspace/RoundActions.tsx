import { GitFork, History } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import type { Started } from '../../../src/api/schemas/requests.ts';
import type { PushBackRule, Review, ReviewRound } from '../../../src/services/review/review.ts';
import { useCreate } from '../api/create.ts';
import { reviewPath } from '../api/paths.ts';
import { useCan } from '../api/session.ts';
import { Button } from '../components/Button.tsx';
import { Confirm } from '../components/Confirm.tsx';
import { SchemaForm } from '../components/SchemaForm.tsx';
import { counted } from '../format/numbers.ts';
import { useReviewing } from '../review/context.ts';
import { feedbackOf } from '../review/decision/feedback.ts';
import { useDecide } from '../review/decision/use-decide.ts';
import { unsentComments, useDraft } from '../review/drafts.ts';
import { useRun } from '../run/context.ts';

interface DialogProps {
  readonly review: Review;
  readonly onClose: () => void;
}

/** The two ways to go on from the files of an earlier round. */
export function RoundActions({ review }: { review: Review }): ReactNode {
  const { run } = useRun();
  const [asking, setAsking] = useState<'back' | 'fork'>();
  const { gitWorkspace, pushBack, rounds, state, child } = review;
  const latest = rounds.at(-1);
  if (!useCan('run') || !gitWorkspace || !latest?.hasCode) return null;
  const dialog = { review, onClose: (): void => setAsking(undefined) };
  return (
    <span className="row">
      {pushBack && state === 'open' && rounds.filter(({ hasCode }) => hasCode).length > 1 && (
        <Button icon={History} onClick={() => setAsking('back')}>
          Go back
        </Button>
      )}
      {!child && !run.parentDAGRunId && (
        <Button icon={GitFork} onClick={() => setAsking('fork')}>
          Fork
        </Button>
      )}
      {asking === 'back' && pushBack && <GoBack {...dialog} rule={pushBack} latest={latest} />}
      {asking === 'fork' && <Fork {...dialog} />}
    </span>
  );
}

function GoBack({
  review,
  rule,
  latest,
  onClose,
}: DialogProps & { rule: PushBackRule; latest: ReviewRound }): ReactNode {
  const { span, drafts } = useReviewing();
  // A round that opens while the dialog is up is not the one that the reader meant to send back.
  const [decided] = useState(latest);
  const [fromRound, setFromRound] = useState(Math.min(span.to, decided.number - 1));
  const draft = useDraft(drafts, (whole) => whole);
  const decide = useDecide(review, decided);
  const comments = unsentComments(draft).length;
  const act = (): Promise<unknown> =>
    decide.mutateAsync({ verb: 'push-back', input: feedbackOf(rule, draft), fromRound });
  return (
    <Confirm title="Go back to a round" verb={`Go back to round ${fromRound}`} act={act} onClose={onClose}>
      <p>
        That round's files are put back, and <code>{rule.rewindTo}</code> works on them with your feedback
        {comments > 0 && ` and your ${counted(comments, 'line comment')}`}. Later rounds stay readable.
      </p>
      <RoundField rounds={review.rounds.slice(0, decided.number - 1)} value={fromRound} onChange={setFromRound} />
      {rule.form && (
        <SchemaForm
          form={rule.form}
          values={draft.feedback}
          onChange={(feedback) => drafts.update(() => ({ feedback }))}
        />
      )}
    </Confirm>
  );
}

function Fork({ review, onClose }: DialogProps): ReactNode {
  const { span, runPath, step } = useReviewing();
  const [round, setRound] = useState(span.to);
  const create = useCreate();
  const navigate = useNavigate();
  const fork = async (): Promise<void> => {
    await navigate(reviewPath(await create<Started>(`${runPath}/fork`, { round, stepName: step })));
  };
  return (
    <Confirm title="Fork this run" verb={`Fork at round ${round}`} act={fork} onClose={onClose}>
      <p>
        A new run waits at that round, with its files and feedback, in a workspace and on a branch of its own. Nothing
        runs again, and this run stays as it is.
      </p>
      <RoundField rounds={review.rounds} value={round} onChange={setRound} />
    </Confirm>
  );
}

function RoundField(props: { rounds: Review['rounds']; value: number; onChange: (round: number) => void }): ReactNode {
  return (
    <label className="field">
      <span>Round</span>
      <select value={props.value} onChange={(event) => props.onChange(Number(event.target.value))}>
        {props.rounds.map(({ number, hasCode }) => (
          <option key={number} value={number} disabled={!hasCode}>
            Round {number}
          </option>
        ))}
      </select>
    </label>
  );
}
