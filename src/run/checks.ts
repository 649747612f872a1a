import type { Checks, Step } from '../workflow/step.ts';
import { workerOf } from './best-of.ts';
import type { AttemptResult, Fact } from './events.ts';
import { type CheckOutcome, HANG, isBlocking, type Judgement, titleOfCheck } from './judgement.ts';
import type { AttemptRecord, StepNode } from './node.ts';
import { failuresToAskAbout } from './red-baseline.ts';
import { isFailure } from './repeat.ts';

// The loop of a coding agent's step with `checks`: a check operation comes before the first attempt and after each one,
// until the work passes or the step is stuck.

const IDLE_ATTEMPTS = 2;

type ChecksMove =
  | { readonly is: 'check' | 'abort' | 'end' | 'ask' }
  | { readonly is: 'repeat'; readonly pauseMs: number }
  | { readonly is: 'fail'; readonly error: string };

/** What has to happen before the first attempt of a pass, if anything. */
export function beforeAttempts(node: StepNode): Fact | undefined {
  const { id, pass, attempts } = node;
  const { checks, continueOn } = node.step;
  if (!checks || pass.result) return undefined;
  const { stage } = pass;
  if (stage?.is !== 'checked') {
    const isNeeded = checks.protect.length > 0 || (checks.list.length > 0 && attempts.length === 0);
    return isNeeded ? { type: 'check.started', node: id } : undefined;
  }
  if (stage.verdict === 'aborted') return { type: 'step.ended', node: id, status: 'aborted' };
  if (stage.verdict !== 'error')
    return failuresToAskAbout(node).length > 0 ? { type: 'round.started', node: id } : undefined;
  const tolerated = continueOn.failure || undefined;
  return { type: 'step.ended', node: id, status: 'failed', error: stage.error, tolerated };
}

/** What follows an attempt whose retries are over. */
export function afterCheckedAttempt(node: StepNode, checks: Checks, result: AttemptResult): ChecksMove {
  const { stage } = node.pass;
  if (isFailure(result) && !result.hang) return { is: 'end' };
  if (stage?.is !== 'checked') return { is: 'check' };
  if (stage.verdict === 'aborted') return { is: 'abort' };
  const error = whyStuck(node);
  if (error) return checks.asksWhenStuck ? { is: 'ask' } : { is: 'fail', error };
  return stage.verdict === 'met' ? { is: 'end' } : { is: 'repeat', pauseMs: 0 };
}

/** Why another attempt is of no use without a person, once the latest has been checked. */
export function whyStuck({ step: { checks }, pass, attempts }: StepNode): string | undefined {
  const own = attempts.filter(({ logs, check }) => logs === pass.logs && check);
  const last = own.at(-1);
  if (!checks || !last?.check) return undefined;
  if (last.result?.question) return `the agent asks: ${last.result.question}`;
  if (last.check.passed) return undefined;
  const failure = failureIn(last.judgement);
  if (!failure) return last.check.error;
  const failed = isHang(failure) ? 'the work is unfinished' : `${titleOfCheck(failure)} does not pass`;
  const cause = isHang(failure) ? `. The agent hung: ${failure.output}` : '';
  if (own.length >= IDLE_ATTEMPTS && own.slice(-IDLE_ATTEMPTS).every((each) => isIdle(each, attempts))) {
    return `${failed}, and the last ${IDLE_ATTEMPTS} attempts changed no file${cause}`;
  }
  const tries = own.length === 1 ? '1 attempt' : `${own.length} attempts`;
  return own.length >= checks.maxAttempts ? `${failed} after ${tries}${cause}` : undefined;
}

export function isHang({ kind, name }: CheckOutcome): boolean {
  return kind === 'rule' && name === HANG;
}

/** What an agent changed before it had to wait for a usage limit belongs to the attempt that went on afterwards. */
function isIdle(record: AttemptRecord, attempts: readonly AttemptRecord[]): boolean {
  const isPart = ({ logs, repeatIndex }: AttemptRecord): boolean =>
    logs === record.logs && repeatIndex === record.repeatIndex;
  return record.changes?.count === 0 && !attempts.some((each) => isPart(each) && each.changes?.count);
}

export function failureIn(judgement: Judgement | undefined): CheckOutcome | undefined {
  return judgement?.outcomes.find(isBlocking);
}

export function commandsOf({ checks }: Step): string[] {
  return checks?.list.flatMap((check) => (check.kind === 'command' ? check.text : [])) ?? [];
}

/** The command's outcome among these. */
export function outcomeOf(judgement: Judgement | undefined, command: string): CheckOutcome | undefined {
  return judgement?.outcomes.find(({ kind, name }) => kind === 'command' && name === command);
}

/** The latest tree on which each of the step's checks passed, or failed in a way that a person has accepted. */
export function lastPassedTree(node: StepNode): string | undefined {
  return node.checks?.passedTree;
}

/** The failing commands that a person has accepted, by completing a round that showed them. */
export function acceptedFailures(node: StepNode): ReadonlySet<string> {
  return node.checks?.accepted ?? new Set();
}

/** Those of the steps whose agent has worked under checks since they were last reset. */
export function checkedAmong(nodes: Iterable<StepNode>): StepNode[] {
  return [...nodes]
    .map(workerOf)
    .filter(({ step, pass }) => step.checks && pass.result)
    .sort((a, b) => (a.pass.logs?.operation ?? 0) - (b.pass.logs?.operation ?? 0));
}

/** What a step's agent is told of its checks. */
export interface ChecksBriefing {
  readonly commands: readonly string[];
  /** The commands whose failure a person has let stand. */
  readonly accepted: readonly string[];
  readonly protect: readonly string[];
  /** The commands that failed before its first attempt, and that it has to make pass. */
  readonly failedBefore: readonly CheckOutcome[];
  /** The check that the work failed when it was last judged. `isNew`: it had passed before the first attempt. */
  readonly failure?: CheckOutcome & { readonly isNew?: boolean };
  /** A person would answer a question. */
  readonly mayAsk: boolean;
  /** What it asked last time. */
  readonly question?: string;
}

export function briefingOf(node: StepNode): ChecksBriefing | undefined {
  const { step, checks, attempts } = node;
  if (!step.checks) return undefined;
  const failure = failureIn(checks?.latest);
  const before = failure?.kind === 'command' ? outcomeOf(checks?.baseline, failure.name) : undefined;
  const accepted = [...acceptedFailures(node)];
  const failed = checks?.latest ? [] : (checks?.baseline?.outcomes.filter(isBlocking) ?? []);
  return {
    commands: commandsOf(step),
    accepted,
    protect: step.checks.protect,
    failedBefore: failed.filter(({ name }) => !accepted.includes(name)),
    failure: failure && { ...failure, isNew: before?.passed },
    mayAsk: step.checks.asksWhenStuck,
    question: attempts.findLast(({ check }) => check)?.result?.question,
  };
}
