import { readFile, stat } from 'node:fs/promises';
import { AgentUnavailable, type ExecutionContext, FailureWithMemory } from '../../actions/action.ts';
import { resolvePath } from '../../actions/paths.ts';
import type { AttemptResult } from '../../run/events.ts';
import { ExitFailure, Failure, messageOf, StoreFailure } from '../../values/failure.ts';
import { mergePublished, publishAfterFailure, publishOutputs } from '../../values/outputs/publish.ts';
import type { Published } from '../../values/outputs/spec.ts';
import { UnresolvedReference } from '../../values/unresolved.ts';
import type { Step } from '../../workflow/step.ts';
import type { StepAttempt } from '../context/step-attempt.ts';
import { type Captured, Streams, sizesOf } from '../context/streams.ts';
import type { Work } from '../context/work.ts';
import { checkWorkingDir, isNewDir } from '../context/working-dir.ts';
import { type BodyResult, runBody } from './body.ts';
import { stepExecutionContext } from './execution-context.ts';
import { logMatches } from './log-match.ts';
import { WorkLogins } from './logins.ts';
import { forgetQuestions, readQuestion } from './question.ts';

/** Runs a step's body once, within its timeout, and works out what it published. */
export async function runAttempt(work: Work): Promise<AttemptResult> {
  const { step } = work.node;
  const { cluster, clock, files, script } = work.run.engine;
  if (!work.isAdopted) work.prepare();
  const outputFile = work.privatePath('output');
  const context = await stepExecutionContext(work, outputFile);
  // A loop or a model only has other steps run, and a child run has a directory of its own.
  if (!work.isAdopted && !['foreach', 'director', 'child'].includes(step.body.kind)) checkWorkingDir(work, context.cwd);
  const streams = await Streams.open(work, context, outputFile);

  const deadline = step.timeoutSec > 0 ? (await workBeganAt(work)) + step.timeoutSec * 1000 : Number.POSITIVE_INFINITY;
  const timeout = step.timeoutSec > 0 ? new AbortController() : undefined;
  const cancelTimeout = clock.after(deadline - work.driver.now(), () => timeout?.abort());
  const signal = timeout ? AbortSignal.any([work.signal, timeout.signal]) : work.signal;
  const attempt: StepAttempt = {
    work,
    step,
    context,
    streams,
    signal,
    deadline,
    agentDirs: new Set(),
    sharedTrees: [],
    workingDirs: new Set(),
    approvedTrees: new Map(),
  };

  let body: BodyResult;
  let scripted: BodyResult | undefined;
  try {
    await cluster?.beforeAttempt(attempt);
    scripted = script && (await script.body(attempt));
    body = scripted ?? (await runBody(attempt));
  } catch (error) {
    if (error instanceof StoreFailure) {
      streams.close();
      throw error;
    }
    body = failedBy(error);
    if (error instanceof AgentUnavailable)
      body = { ...body, unavailableAgent: await new WorkLogins(work).withTurn(error.agent) };
    if (error instanceof FailureWithMemory) body = { ...body, memory: error.memory };
    if (!(error instanceof Failure || signal.aborted || (error instanceof Error && 'syscall' in error))) {
      work.run.log.notice(`unexpected error: ${error instanceof Error ? error.stack : error}`, 'error');
    }
  } finally {
    cancelTimeout();
  }
  const captured = streams.close();
  const ended = cutShort(attempt, body, timeout?.signal.aborted ?? false) ?? body;
  const result = await conclude(attempt, ended, captured, scripted !== undefined);
  await cluster?.afterAttempt(attempt);

  const isFailed = result.outcome === 'failed' || result.outcome === 'timed-out';
  const patterns = isFailed ? step.continueOn.output : [];
  const outputMatched =
    patterns.length > 0 ? await logMatches(work.run.engine, streams.logs.stdout, patterns) : undefined;
  if (step.checks && result.outcome !== 'succeeded') await forgetQuestions(work);
  const logEnds =
    step.retry || step.repeat || step.checks || result.unavailableAgent || work.interruption
      ? sizesOf(files, streams.logs)
      : undefined;
  return {
    ...result,
    outputMatched,
    logEnds,
    hang: step.checks && isFailed && streams.lastLaunch?.wasIdle ? streams.lastLaunch.error : undefined,
    question: step.checks && (await readQuestion(work)),
    agentDirs: attempt.agentDirs.size > 0 ? [...attempt.agentDirs] : undefined,
    unfinishedWork: attempt.unfinishedWork,
    hasChildChecks: attempt.hasChildChecks,
    sharedTrees: attempt.sharedTrees.length > 0 ? attempt.sharedTrees : undefined,
    remoteDrift: attempt.foundDrift,
    feedback: attempt.feedback,
    conflicted: attempt.conflicted,
    workingDirs: newDirs(attempt, result),
    approvedTrees:
      attempt.approvedTrees.size > 0 ? [...attempt.approvedTrees.values()].map(({ tree }) => tree) : undefined,
  };
}

function newDirs(
  { work, step, context, workingDirs }: StepAttempt,
  { published }: AttemptResult,
): string[] | undefined {
  const worktree = step.body.kind === 'action' && step.body.action === 'git.worktree.add' && published?.outputs?.path;
  const dirs = new Set([work.run.environment.workingDir, context.cwd, ...workingDirs]);
  if (typeof worktree === 'string') dirs.add(worktree);
  const found = [...dirs].filter((dir) => isNewDir(work.run.engine.files, work.state, dir));
  return found.length > 0 ? found : undefined;
}

function failedBy(error: unknown): AttemptResult {
  const exitCode = error instanceof ExitFailure ? error.exitCode : 1;
  const unresolved = error instanceof UnresolvedReference || undefined;
  return { outcome: 'failed', error: messageOf(error), exitCode, unresolved };
}

/** When the step's timeout starts. Time that a slow or dead engine took to reach the step does not count. */
async function workBeganAt(work: Work): Promise<number> {
  const { kind } = work.node.step.body;
  const { wait, wasParked } = work.operation;
  const hasBegun = work.isAdopted && (kind === 'child' || kind === 'foreach' || (await work.hasLaunched()));
  return hasBegun || wait || wasParked ? work.operation.startedAt : work.driver.now();
}

/** The result of a stopped or timed-out step. A launch's own ending wins: it may have finished while no engine ran. */
function cutShort({ work, step, streams }: StepAttempt, body: BodyResult, isLate: boolean): BodyResult | undefined {
  if (body.outcome !== 'failed') return undefined;
  const { exitCode, memory } = body;
  const ending = streams.lastLaunch?.ending;
  if (ending ? ending === 'stopped' : work.signal.aborted) return { outcome: 'aborted', exitCode, memory };
  if (ending ? ending !== 'timed-out' : !isLate) return undefined;
  return { outcome: 'timed-out', exitCode: 124, error: `step timed out after ${step.timeoutSec}s`, memory };
}

async function conclude(
  { step, context }: StepAttempt,
  body: BodyResult,
  captured: Captured,
  isScripted: boolean,
): Promise<AttemptResult> {
  const { outcome = 'succeeded', exitCode = 0 } = body;
  const unfinished = (): Published | undefined =>
    nonEmpty(captured.overflowed ? {} : publishAfterFailure(step.output, captured.stdout));
  if (outcome === 'skipped' || outcome === 'waiting') return { ...body, outcome, exitCode };
  if (outcome !== 'succeeded' && outcome !== 'partially_succeeded')
    return { ...body, outcome, exitCode, published: unfinished() };
  try {
    const read = isScripted ? (unfinished() ?? {}) : await publish(step, context, captured);
    const published = mergePublished(read, body.published ?? {});
    return { ...body, outcome, exitCode, published: nonEmpty(published) };
  } catch (error) {
    return { ...failedBy(error), published: unfinished() };
  }
}

async function publish(step: Step, context: ExecutionContext, captured: Captured): Promise<Published> {
  const limit = context.workflow.maxOutputSize;
  const tooLarge = (): Failure =>
    new Failure(`output exceeded maximum size limit of ${limit} bytes; raise max_output_size, or write it to a file`);
  if (captured.overflowed) throw tooLarge();
  const read = async (path: string): Promise<string> => {
    const file = resolvePath(path, context);
    if ((await stat(file)).size > limit) throw tooLarge();
    return readFile(file, 'utf8');
  };
  return publishOutputs(step.output, { ...captured, scope: context.scope, readFile: read });
}

function nonEmpty(published: Published): Published | undefined {
  return Object.values(published).some((value) => value !== undefined) ? published : undefined;
}
