import { statSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import type { Workplace } from '../../actions/action.ts';
import { resolvePath } from '../../actions/paths.ts';
import { after } from '../../process/timer.ts';
import type { AttemptResult } from '../../run/events.ts';
import { ExitFailure, Failure, messageOf, StoreFailure } from '../../values/failure.ts';
import { mergePublished, publishAfterFailure, publishOutputs } from '../../values/outputs/publish.ts';
import type { Published } from '../../values/outputs/spec.ts';
import type { Step } from '../../workflow/step.ts';
import { type BodyResult, runBody, type StepAttempt } from './body.ts';
import { logMatches } from './log-match.ts';
import { stepPlace } from './place.ts';
import { type Captured, Streams } from './streams.ts';
import type { Work } from './work.ts';

/** Runs a step's body once, within its timeout, and works out what it published. */
export async function runAttempt(work: Work): Promise<AttemptResult> {
  const { step } = work.node;
  if (!work.isAdopted) work.prepare();
  const outputFile = work.privatePath('output');
  const place = await stepPlace(work, outputFile);
  const streams = await Streams.open(work, place, outputFile);

  const deadline = step.timeoutSec > 0 ? (await workBeganAt(work)) + step.timeoutSec * 1000 : Number.POSITIVE_INFINITY;
  const timeout = step.timeoutSec > 0 ? new AbortController() : undefined;
  const cancelTimeout = after(deadline - work.driver.now(), () => timeout?.abort());
  const signal = timeout ? AbortSignal.any([work.signal, timeout.signal]) : work.signal;
  const attempt: StepAttempt = {
    work,
    step,
    place,
    streams,
    signal,
    deadline,
    agentDirs: new Set(),
    sharedTrees: [],
  };

  let body: BodyResult;
  try {
    if (work.state.traces || work.state.queuedRuns)
      await (await import('./children/own-step.ts')).checkOwnStep(attempt);
    body = await runBody(attempt);
  } catch (error) {
    if (error instanceof StoreFailure) {
      streams.close();
      throw error;
    }
    body = { outcome: 'failed', error: messageOf(error), exitCode: error instanceof ExitFailure ? error.exitCode : 1 };
    if (!(error instanceof Failure || signal.aborted || (error instanceof Error && 'syscall' in error))) {
      work.run.log.notice(`unexpected error: ${error instanceof Error ? error.stack : error}`, 'error');
    }
  } finally {
    cancelTimeout();
  }
  const captured = streams.close();
  const result = await conclude(attempt, cutShort(attempt, body, timeout?.signal.aborted ?? false) ?? body, captured);
  if (work.run.files && work.state.origin.parent)
    await (await import('./children/share-checkouts.ts')).shareCheckouts(attempt);

  const isFailed = result.outcome === 'failed' || result.outcome === 'timed-out';
  const patterns = isFailed ? step.continueOn.output : [];
  const outputMatched = patterns.length > 0 ? await logMatches(streams.logs.stdout, patterns) : undefined;
  const logEnds = step.retry || step.repeat ? sizesOf(streams.logs) : undefined;
  return {
    ...result,
    outputMatched,
    logEnds,
    agentDirs: attempt.agentDirs.size > 0 ? [...attempt.agentDirs] : undefined,
    sharedTrees: attempt.sharedTrees.length > 0 ? attempt.sharedTrees : undefined,
  };
}

/** The time that an engine took to get to a step, however starved or long dead it was, is not the step's. */
async function workBeganAt(work: Work): Promise<number> {
  const { kind } = work.node.step.body;
  const hasBegun = work.isAdopted && (kind === 'child' || kind === 'foreach' || (await work.hasLaunched()));
  return hasBegun ? work.operation.startedAt : work.driver.now();
}

function sizesOf({ stdout, stderr, activity }: Streams['logs']): AttemptResult['logEnds'] {
  const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  return { stdout: sizeOf(stdout), stderr: sizeOf(stderr), activity: sizeOf(activity) };
}

/** A process says itself how it ended: it may have finished in time while no engine was there to see it. */
function cutShort({ work, step, streams }: StepAttempt, body: BodyResult, isLate: boolean): BodyResult | undefined {
  if (body.outcome !== 'failed') return undefined;
  const ending = streams.lastLaunch?.ending;
  if (ending ? ending === 'stopped' : work.signal.aborted) return { outcome: 'aborted', exitCode: body.exitCode };
  if (ending ? ending !== 'timed-out' : !isLate) return undefined;
  return { outcome: 'timed-out', exitCode: 124, error: `step timed out after ${step.timeoutSec}s` };
}

async function conclude({ step, place }: StepAttempt, body: BodyResult, captured: Captured): Promise<AttemptResult> {
  const { outcome = 'succeeded', exitCode = 0 } = body;
  const unfinished = (): Published | undefined =>
    nonEmpty(captured.overflowed ? {} : publishAfterFailure(step.output, captured.stdout));
  if (outcome === 'skipped' || outcome === 'waiting') return { ...body, outcome, exitCode };
  if (outcome !== 'succeeded' && outcome !== 'partially_succeeded')
    return { ...body, outcome, exitCode, published: unfinished() };
  try {
    const published = mergePublished(await publish(step, place, captured), body.published ?? {});
    return { ...body, outcome, exitCode, published: nonEmpty(published) };
  } catch (error) {
    return { outcome: 'failed', exitCode: 1, error: messageOf(error), published: unfinished() };
  }
}

async function publish(step: Step, place: Workplace, captured: Captured): Promise<Published> {
  const limit = place.workflow.maxOutputSize;
  const tooLarge = (): Failure =>
    new Failure(`output exceeded maximum size limit of ${limit} bytes; raise max_output_size, or write it to a file`);
  if (captured.overflowed) throw tooLarge();
  const read = async (path: string): Promise<string> => {
    const file = resolvePath(path, place);
    if ((await stat(file)).size > limit) throw tooLarge();
    return readFile(file, 'utf8');
  };
  return publishOutputs(step.output, { ...captured, scope: place.scope, readFile: read });
}

function nonEmpty(published: Published): Published | undefined {
  return Object.values(published).some((value) => value !== undefined) ? published : undefined;
}
