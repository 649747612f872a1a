import type { UseMutationResult } from '@tanstack/react-query';
import { useNavigate } from 'react-router';
import type { Cockpit } from '../../../../src/api/schemas/cockpit.ts';
import type { Review, ReviewRound } from '../../../../src/services/review/review.ts';
import type { Scalar } from '../../../../src/values/json.ts';
import { get, segments, send, withQuery } from '../../api/client.ts';
import { runPath as pathOf, reviewPath } from '../../api/paths.ts';
import { useAction } from '../../api/queries.ts';
import { useRun } from '../../run/context.ts';
import { titleOf } from '../Brief.tsx';
import { useReviewing } from '../context.ts';
import { EMPTY_DRAFT } from '../drafts.ts';
import { lessonsOf } from './feedback.ts';

export interface Verdict {
  readonly verb: 'complete' | 'push-back' | 'reject';
  readonly input: Readonly<Record<string, Scalar>>;
  readonly fromRound?: number;
}

export interface Outcome {
  /** Why the run will stay queued. */
  readonly warning?: string;
  readonly isLast: boolean;
}

/** Decides the round that is shown, and no other. Then it goes on to whatever waits next. */
export function useDecide(review: Review, round: ReviewRound): UseMutationResult<Outcome, Error, Verdict> {
  const { runPath, step, drafts, candidate } = useReviewing();
  const { rootPath } = useRun();
  const navigate = useNavigate();

  async function decide({ verb, input, fromRound }: Verdict): Promise<Outcome> {
    const isGate = review.kind === 'approval';
    const route = isGate
      ? segments`/steps/${step}/${verb === 'complete' ? 'approve' : verb}`
      : segments`/human-tasks/${step}/${verb}`;
    const path = withQuery(runPath + route, {
      expectedIteration: round.iteration,
      expectedRound: round.number,
      candidate: candidate?.number,
      fromRound,
    });
    const lessons = verb === 'push-back' && review.pushBack ? lessonsOf(review.pushBack, drafts.draft) : [];
    const remember = lessons.length > 0 ? lessons : undefined;
    const { warning } = await send<{ warning?: string }>(
      'POST',
      path,
      isGate && verb !== 'reject' ? { inputs: input, remember } : { ...input, $remember: remember },
    );
    if (verb === 'push-back') drafts.update(({ viewed }) => ({ ...EMPTY_DRAFT, viewed }));
    else drafts.forget();

    // The decision is stored, whatever becomes of this.
    const waiting = await get<Cockpit>('/cockpit').then(
      (cockpit) => cockpit.review,
      () => undefined,
    );
    const others = waiting?.filter(
      ({ run, subDAGRunId, task }) =>
        pathOf(run) !== rootPath || subDAGRunId !== review.child?.id || task.step !== step,
    );
    const next = others?.find(({ run }) => pathOf(run) === rootPath) ?? others?.[0];
    if (next && !warning && location.pathname.includes(`${rootPath}/`)) {
      const accepted = { task: 'Completed', approval: 'Approved', question: 'Answered' }[review.kind];
      const done = { complete: accepted, 'push-back': 'Requested changes in', reject: 'Rejected' }[verb];
      const what = review.kind === 'question' ? 'the agent’s question' : titleOf(review);
      const decided = `${done} ${what}. ${others?.length === 1 ? 'This is the last that waits.' : `${others?.length} more wait, and this is the next.`}`;
      await navigate(withQuery(reviewPath(next.run), { step: next.task.step, child: next.subDAGRunId }), {
        state: { decided },
      });
      scrollTo(0, 0);
    }
    return { warning, isLast: others?.length === 0 };
  }

  return useAction(decide);
}
