import { fleet } from '../../cluster/placement/fleet.ts';
import { missingMachine } from '../../cluster/placement/why-elsewhere.ts';
import { type FoundMark, MARK_VARIABLE, marksAround } from '../../process/mark.ts';
import { approveGate, findGate, pushBackGate, rejectGate } from '../../run/approvals.ts';
import { awaitingChoice, withCandidate } from '../../run/best-of.ts';
import { fingerprint, shownChange } from '../../run/binding.ts';
import { hasExpired } from '../../run/deadlines.ts';
import {
  completeTask,
  type DecisionRequest,
  findTask,
  pushBackTask,
  titleOf,
  withEarlierRound,
} from '../../run/decisions.ts';
import type { Decision } from '../../run/events.ts';
import type { Lesson } from '../../run/lessons/lessons.ts';
import type { StepNode } from '../../run/node.ts';
import type { RunState } from '../../run/state.ts';
import { openTasks } from '../../run/views/summary.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { RunEnvironment } from '../../runtime/environment/environment.ts';
import { openEnvironment } from '../../runtime/environment/open-environment.ts';
import {
  findRun,
  openLineage,
  type Resumption,
  type RunAddress,
  retryOnConflict,
  stageResume,
} from '../../runtime/journal/find-run.ts';
import type { Journal } from '../../runtime/journal/journal.ts';
import { commitAndLog } from '../../runtime/journal/run-log.ts';
import { Conflict } from '../../store/store.ts';
import { Failure, messageOf, Refusal } from '../../values/failure.ts';
import { maskText } from '../../values/secrets.ts';
import { taskOf } from '../../workflow/step.ts';
import { checkChoiceErasesNothing } from '../review/candidates.ts';
import { withLessons } from '../review/remember.ts';
import { meetDeadlines } from './meet-deadlines.ts';
import { ensureCarriedOn, isForThisHome, isSchedulerUp } from './resume.ts';

export interface DecideRequest extends DecisionRequest {
  readonly run: RunAddress;
  readonly on: 'task' | 'approval';
  /** A task's step id, or a gate's step name or id. */
  readonly step: string;
  /** Only an approval can be rejected. */
  readonly verb: 'complete' | 'push-back' | 'reject';
  readonly reason?: string;
  /** For a push-back: the round whose files the workspace goes back to. */
  readonly fromRound?: number;
  /** For a push-back: the lessons to keep. */
  readonly remember?: readonly Lesson[];
  /** The candidate of `best_of` that it chooses, from 1. */
  readonly candidate?: number;
  /** The marks on the process that asks, when it is not this one. */
  readonly senderMarks?: readonly FoundMark[];
  /** The round that the interface found open, which is the only one that the decision may land on. */
  readonly roundSeen?: number;
}

export interface DecisionOutcome {
  /** This very decision was stored before. */
  readonly isRepeat: boolean;
  readonly resume: Resumption;
  /** The name of the step that a push-back rewinds to. */
  readonly target?: string;
  /** The step's push-back iteration after the decision. */
  readonly iteration: number;
  readonly remainingOpen: number;
  /** The decision is stored, but the run will stay queued until a process without this problem takes it. */
  readonly warning?: string;
}

/** The decision is stored, but no process could be found to carry the run on. */
export class ResumeFailure extends Failure {}

/** Stores a person's decision, with the resume that it calls for, or throws a `Refusal` and decides nothing. */
export async function decide(engine: Engine, request: DecideRequest): Promise<DecisionOutcome> {
  const { key, rootKey } = await findRun(engine, request.run);
  const intruder = await stepCalling(engine, rootKey, request.senderMarks);
  let { roundSeen } = request;

  const outcome = await retryOnConflict(async (): Promise<DecisionOutcome> => {
    const lineage = await openLineage(engine, key);
    const [journal] = lineage;
    const problem = await unlock(engine, lineage);
    const node = request.on === 'task' ? findTask(journal.state, request.step) : findGate(journal.state, request.step);
    if (intruder) {
      const reason = `it came from ${intruder}, and only a person may decide`;
      journal.stage({ type: 'decision.refused', node: node.id, actor: request.actor, reason });
      await commitAndLog(journal);
      throw new Refusal('forbidden', `the decision on ${titleOf(node)} was refused and recorded: ${reason}`);
    }
    // No scheduler may have been up to record the expiry. Once it is recorded, the rules refuse the decision.
    if (hasExpired(journal.state, node, engine.clock.now())) {
      await meetDeadlines(engine, { key });
      await ensureCarriedOn(engine, rootKey);
      throw new Conflict(key, 'changed');
    }
    // Pin the round, so that a retry after a conflict cannot decide a round that opened in the meantime.
    roundSeen ??= node.rounds.length;
    if (roundSeen !== node.rounds.length)
      throw new Refusal('conflict', `${titleOf(node)} changed while it was being decided`);

    const decided = withCandidate(node, factFor(journal.state, node, request), request.candidate);
    const taught = request.remember?.length ? withLessons(journal, node, decided, request.remember) : decided;
    const fact = withEarlierRound(journal.state, node, taught, request.fromRound);
    if (fact) await checkChoiceErasesNothing(engine, { state: journal.state, node });
    // Going back to a round would erase an edit that no round has recorded.
    const isOfShownFiles = fact?.type === 'task.completed' || (fact && request.fromRound !== undefined);
    const reason =
      isOfShownFiles && !awaitingChoice(node) ? await whyNotAsShown(engine, journal.state, node) : undefined;
    if (fact && engine.store.files && journal.state.workspace && !awaitingChoice(node))
      await (await import('../../cluster/files/hand-edits.ts')).stageHandEdits(engine, engine.store.files, journal);
    if (reason) {
      journal.stage({ type: 'round.outdated', node: node.id, actor: request.actor, reason });
      stageResume(lineage, true);
      await commitAndLog(...lineage);
      await ensureCarriedOn(engine, rootKey);
      const next = `Round ${roundSeen + 1} opens to show it`;
      throw new Refusal(
        'conflict',
        `${titleOf(node)} was not ${request.verb === 'complete' ? 'approved' : 'pushed back'}: since it was shown, ${maskText(reason, journal.secrets)}. ${next}`,
      );
    }
    if (fact) journal.stage(fact);
    const resume = stageResume(lineage, fact !== undefined);
    await commitAndLog(...lineage);
    const target = (taskOf(node.step)?.pushBack ?? node.step.approval)?.rewindTo;
    return {
      isRepeat: !fact,
      resume,
      target,
      iteration: node.pushBackHistory?.latest.iteration ?? 0,
      remainingOpen: openTasks(journal.state).length,
      warning: resume === 'none' ? undefined : await whyNotResumed(engine, rootKey, problem),
    };
  });
  await ensureCarriedOn(engine, rootKey).catch((error) => {
    const verb = request.verb === 'push-back' ? 'pushed back' : 'completed';
    throw new ResumeFailure(
      `step "${request.step}" was ${verb}, but the run could not be queued for resume: ${messageOf(error)}`,
    );
  });
  return outcome;
}

async function whyNotAsShown(engine: Engine, state: RunState, node: StepNode): Promise<string | undefined> {
  const round = node.rounds.at(-1);
  const trees = round ? shownChange(state, node, round) : [];
  if (!round || trees.length === 0) return undefined;
  const { whyOutdated } = await import('../../runtime/steps/drift.ts');
  const reasons = await Promise.all(
    trees.map((tree) =>
      whyOutdated(engine, state, tree, {
        since: round.openedAt,
        isAsExpected: (drift): boolean => fingerprint(drift) === tree.left,
      }),
    ),
  );
  return reasons.filter(Boolean).join('; ') || undefined;
}

/** `problem` is why this process cannot drive the run. It matters only if no other process will. */
async function whyNotResumed(engine: Engine, rootKey: string, problem?: string): Promise<string | undefined> {
  const row = engine.cluster && (await engine.store.run(rootKey));
  if (row && !isForThisHome(engine, row))
    return row.status === 'queued' ? missingMachine(await fleet(engine), row)?.message : undefined;
  return problem && !(await isSchedulerUp(engine, row)) ? problem : undefined;
}

function factFor(state: RunState, node: StepNode, request: DecideRequest): Decision | undefined {
  if (request.on === 'task') {
    if (request.verb === 'reject')
      throw new Refusal('invalid', 'a human task cannot be rejected; stop the run to abandon it');
    return (request.verb === 'complete' ? completeTask : pushBackTask)(state, node, request);
  }
  if (request.verb === 'reject') return rejectGate(state, node, request, request.reason);
  return (request.verb === 'complete' ? approveGate : pushBackGate)(state, node, request);
}

/** Loads the run's secrets, so that any in the person's input are masked. Returns the error if one cannot be read. */
export async function unlock(engine: Engine, lineage: readonly Journal[]): Promise<string | undefined> {
  let environment: RunEnvironment | undefined;
  let problem: string | undefined;
  for (const journal of lineage.toReversed()) {
    environment = await openEnvironment(engine, journal, environment);
    problem ??= environment.problem;
  }
  return lineage.some(({ state }) => state.workflow.secrets.length > 0) ? problem : undefined;
}

/** Says what kind of step this process or the sender runs inside, if it is one that may not decide on the run. */
export async function stepCalling(
  { host, store, processes }: Engine,
  rootKey: string,
  senderMarks: readonly FoundMark[] = [],
): Promise<string | undefined> {
  for (const mark of [...senderMarks, ...marksAround(host.variables.get(MARK_VARIABLE), processes)]) {
    // An agent may decide runs in another home, where it is probably testing a workflow.
    if (mark.role === 'agent' && (await store.run(mark.rootKey))) return 'a coding agent';
    if (mark.role === 'step' && mark.rootKey === rootKey) return 'a step of the same run';
  }
  return undefined;
}
