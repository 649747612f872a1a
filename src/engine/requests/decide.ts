import { type FoundMark, MARK_VARIABLE, marksAround } from '../../process/mark.ts';
import { approveGate, findGate, pushBackGate, rejectGate } from '../../run/approvals.ts';
import { hasExpired } from '../../run/deadlines.ts';
import { completeTask, type DecisionRequest, findTask, pushBackTask, titleOf } from '../../run/decisions.ts';
import type { Decision } from '../../run/events.ts';
import type { StepNode } from '../../run/node.ts';
import type { RunState } from '../../run/state.ts';
import { openTasks } from '../../run/summary.ts';
import { Conflict } from '../../store/store.ts';
import { Failure, messageOf, Refusal } from '../../values/failure.ts';
import type { Engine } from '../engine.ts';
import type { RunEnvironment } from '../environment/environment.ts';
import { openEnvironment } from '../environment/open-environment.ts';
import type { Journal } from '../journal/journal.ts';
import { fleet } from '../placement/fleet.ts';
import { missingMachine } from '../placement/why-elsewhere.ts';
import { commitAndLog } from './enqueue.ts';
import { findRun, openLineage, type RunAddress, racing } from './find-run.ts';
import { type Resumption, stageResume } from './lineage.ts';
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
  /** The marks on the process that asks, when it is not this one. */
  readonly senderMarks?: readonly FoundMark[];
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

/** Stores a person's decision, with the resume that it calls for, or throws a `Refusal` and changes nothing. */
export async function decide(engine: Engine, request: DecideRequest): Promise<DecisionOutcome> {
  const { key, rootKey } = await findRun(engine, request.run);
  const intruder = await stepCalling(engine, rootKey, request.senderMarks);
  let roundSeen: number | undefined;

  const outcome = await racing(async (): Promise<DecisionOutcome> => {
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
    if (hasExpired(journal.state, node, Date.now())) {
      await meetDeadlines(engine, { key });
      await ensureCarriedOn(engine, rootKey);
      throw new Conflict(key, 'changed');
    }
    // Whoever loses a race must not land on a round that opened meanwhile.
    roundSeen ??= node.rounds.length;
    if (roundSeen !== node.rounds.length)
      throw new Refusal('conflict', `${titleOf(node)} changed while it was being decided`);

    const fact = factFor(journal.state, node, request);
    if (fact) journal.stage(fact);
    const resume = stageResume(lineage, fact !== undefined);
    await commitAndLog(...lineage);
    const target = node.step.body.kind === 'task' ? node.step.body.pushBack?.rewindTo : node.step.approval?.rewindTo;
    return {
      isRepeat: !fact,
      resume,
      target,
      iteration: node.stamp?.latest.iteration ?? 0,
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

/** `problem` is what this process lacks, which matters only if it is the one to carry the run on. */
async function whyNotResumed(engine: Engine, rootKey: string, problem?: string): Promise<string | undefined> {
  const row = engine.site && (await engine.store.run(rootKey));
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

/** What a person types may hold a secret, so the secrets are read here too. Returns why one could not be. */
async function unlock(engine: Engine, lineage: readonly Journal[]): Promise<string | undefined> {
  if (lineage.every(({ state }) => state.workflow.secrets.length === 0)) return undefined;
  let environment: RunEnvironment | undefined;
  let problem: string | undefined;
  for (const journal of lineage.toReversed()) {
    environment = await openEnvironment(engine, journal, environment);
    problem ??= environment.problem;
  }
  return problem;
}

/** Says what kind of step this process or the sender runs inside, if it is one that may not decide on the run. */
async function stepCalling(
  { host, store }: Engine,
  rootKey: string,
  senderMarks: readonly FoundMark[] = [],
): Promise<string | undefined> {
  for (const mark of [...senderMarks, ...marksAround(host.variables.get(MARK_VARIABLE))]) {
    // An agent may well be testing a workflow in a home of its own.
    if (mark.role === 'agent' && (await store.run(mark.rootKey))) return 'a coding agent';
    if (mark.role === 'step' && mark.rootKey === rootKey) return 'a step of the same run';
  }
  return undefined;
}
