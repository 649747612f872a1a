import { type ReactNode, useMemo, useState } from 'react';
import { useSearchParams } from 'react-router';
import { placedFindings } from '../../../src/run/views/checks-view.ts';
import type { Change, Span } from '../../../src/services/review/change.ts';
import type { Review } from '../../../src/services/review/review.ts';
import { childRunPath } from '../api/paths.ts';
import { useCan, useSession } from '../api/session.ts';
import { Loaded } from '../components/States.tsx';
import { useRun } from '../run/context.ts';
import { Brief } from './Brief.tsx';
import { Candidates, useCandidate } from './Candidates.tsx';
import { Checks } from './Checks.tsx';
import { Commits } from './Commits.tsx';
import { Compare } from './Compare.tsx';
import { type Jump, type Reviewing, ReviewingContext, reviewRoute } from './context.ts';
import { DecisionBar } from './decision/DecisionBar.tsx';
import { useDropDelivered } from './decision/delivered.ts';
import { DraftStore } from './drafts.ts';
import { CommentsElsewhere } from './files/Elsewhere.tsx';
import { Files } from './files/Files.tsx';
import { groupsOf } from './files/groups.ts';
import { History } from './History.tsx';
import { useRecorded } from './queries.ts';
import { StaleLink } from './StaleLink.tsx';
import { useCarriedComments } from './use-carried-comments.ts';
import { useLayout } from './use-layout.ts';
import { Warnings } from './Warnings.tsx';

/** The round that is shown is the one that was open on arrival. Only the reader, or their refused decision, moves on. */
function useSpan(review: Review): [Span, (span: Span) => void] {
  const [query, setQuery] = useSearchParams();
  const [arrival] = useState(review.rounds.length);
  const asked = (name: string, least: number, most: number): number | undefined => {
    const value = Number(query.get(name) ?? Number.NaN);
    return Number.isInteger(value) && value >= least && value <= most ? value : undefined;
  };
  const to = asked('to', 1, review.rounds.length) ?? arrival;
  const from = asked('from', 0, to - 1) ?? review.rounds[to - 1]?.compareFrom ?? 0;
  const show = (span: Span): void =>
    setQuery({
      step: review.step,
      ...(review.child && { child: review.child.id }),
      from: `${span.from}`,
      to: `${span.to}`,
    });
  return [useMemo(() => ({ from, to }), [from, to]), show];
}

export function TaskReview({ review }: { review: Review }): ReactNode {
  const { rootPath } = useRun();
  const { name } = useSession();
  const canDecide = useCan('run');
  const [span, show] = useSpan(review);
  const [layout, setLayout] = useLayout();
  const [jumped, setJumped] = useState<{ span: Span; jump: Jump }>();
  const onJump = useMemo(() => (jump: Jump) => setJumped({ span, jump }), [span]);
  const jump = jumped?.span === span ? jumped.jump : undefined;

  const { step, rounds } = review;
  const runPath = review.child ? childRunPath(rootPath, review.child.id) : rootPath;
  // A task's rounds share one draft, but each question has its own. The time also tells a run from a deleted one of its id.
  const since = rounds[review.kind === 'question' ? span.to - 1 : 0]?.openedAt;
  const round = rounds[span.to - 1];
  const candidate = useCandidate(round);
  const checks = candidate?.checks ?? round?.checks;
  // A comment on one candidate's lines means nothing to another.
  const draftKey = `reprise.review ${JSON.stringify([name, runPath, step, since])}${candidate?.number ?? ''}`;
  const drafts = useMemo(() => new DraftStore(draftKey), [draftKey]);
  useDropDelivered(drafts, review);
  const isLatest = span.to === rounds.length;
  const canComment = canDecide && isLatest && review.state === 'open' && review.pushBack?.textField !== undefined;
  const keepsLessons = canComment && review.gitWorkspace !== undefined;
  const findings = useMemo(() => placedFindings(checks ?? []), [checks]);
  const reviewing = useMemo(
    (): Reviewing => ({ runPath, step, span, candidate, drafts, canComment, keepsLessons, findings }),
    [runPath, step, span, candidate, drafts, canComment, keepsLessons, findings],
  );
  useCarriedComments(reviewing);

  const change = useRecorded<Change>(reviewRoute(reviewing, 'change', { ...span }));
  const groups = useMemo(
    () => groupsOf(change.data?.files ?? [], round?.hasCode ?? false),
    [change.data, round?.hasCode],
  );
  const files = useMemo(
    () => groups.flatMap((group) => (group.isRepeat ? [] : group.files)).filter(({ origin }) => origin !== 'earlier'),
    [groups],
  );
  if (!round) return null;
  const hasEvidence = round.hasCode || groups.length > 0;

  return (
    <ReviewingContext value={reviewing}>
      <StaleLink step={step} shown={span.to} />
      <Brief review={review} round={round}>
        <History review={review} files={groups.flatMap((group) => group.files)} onJump={onJump} />
      </Brief>
      {round.candidates && <Candidates candidates={round.candidates} />}
      {checks?.map((each) => (
        <Checks key={each.step} checks={each} files={files} onJump={onJump} />
      ))}
      <Warnings
        round={round}
        limitsReached={isLatest ? review.limitsReached : []}
        files={files}
        problems={change.data?.problems ?? []}
        onJump={onJump}
      />
      <Commits commits={round.commits} />
      {hasEvidence && <Compare review={review} files={files} onSpan={show} layout={layout} onLayout={setLayout} />}
      <Loaded query={change}>
        {({ files: all, problems }) => (
          <>
            {round.hasCode &&
              round.isComplete &&
              problems.length === 0 &&
              !files.some(({ origin, change }) => origin === 'tree' && change !== 'unchanged') && (
                <p className="muted">
                  The code is the same as {span.from > 0 ? `in round ${span.from}` : 'at the start of the work'}.
                </p>
              )}
            <CommentsElsewhere files={all} jump={jump} />
            {groups.length > 0 && (
              <Files
                key={`${span.from} ${span.to} ${candidate?.number}`}
                groups={groups}
                layout={layout}
                jump={jump}
                onJump={onJump}
              />
            )}
          </>
        )}
      </Loaded>
      <DecisionBar
        review={review}
        round={round}
        isReady={!change.isPending}
        hasEvidence={hasEvidence}
        onSpan={show}
        onJump={onJump}
      />
    </ReviewingContext>
  );
}
