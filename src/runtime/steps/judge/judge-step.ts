import { AgentUnavailable } from '../../../actions/action.ts';
import { failureIn } from '../../../run/checks.ts';
import type { CheckResult } from '../../../run/events.ts';
import { type CheckOutcome, HANG, isBlocking, titleOfCheck } from '../../../run/judgement.ts';
import { logsOf } from '../../../run/step-context.ts';
import { Failure, messageOf, StoreFailure } from '../../../values/failure.ts';
import type { Check, Checks } from '../../../workflow/step.ts';
import { isScripted } from '../../context/script.ts';
import { sizesOf } from '../../context/streams.ts';
import type { Work } from '../../context/work.ts';
import { runCommandCheck } from '../command-checks.ts';
import { stepExecutionContext } from '../execution-context.ts';
import { WorkLogins } from '../logins.ts';
import { forgetQuestions } from '../question.ts';
import { objectionsTo } from '../workspace/objections.ts';
import { takeBaseline } from './baseline.ts';
import { type Change, currentChange } from './change.ts';
import { checkCriticCanStart, checkCriticsCanBeSandboxed, runCritic } from './critic.ts';
import { breaksProtection, checkProtected, protectedFilesIn } from './protect.ts';

/** Performs the check operation of a step with `checks`. */
export function judgeStep(work: Work, checks: Checks): Promise<CheckResult> {
  return work.node.pass.result ? afterAttempt(work, checks) : beforeAttempts(work, checks);
}

/** Whatever would keep the checks from running fails the step here, before an agent is paid. */
async function beforeAttempts(work: Work, { list, protect, hasBaseline }: Checks): Promise<CheckResult> {
  const context = await stepExecutionContext(work);
  const change = await currentChange(work, context.cwd);
  const critics = list.filter((check) => check.kind === 'critic');
  if (!change && (protect.length > 0 || critics.length > 0)) {
    throw new Failure(
      `${protect.length > 0 ? 'protect' : 'a critic'} needs a git checkout, and ${context.cwd} is in none`,
    );
  }
  if (!isScripted(work)) {
    for (const critic of critics) await checkCriticCanStart(critic, context);
    await checkCriticsCanBeSandboxed(work);
  }
  const isFirst = work.node.attempts.length === 0;
  const baseline = hasBaseline && isFirst ? await takeBaseline(work, context, change) : undefined;
  if (protect.length === 0 || breaksProtection(work.node) || wasLeftUnjudged(work)) return { verdict: 'met', baseline };
  // The baseline's commands may have written files.
  const found = baseline ? await currentChange(work, context.cwd) : change;
  return { verdict: 'met', baseline, protectedFiles: found && protectedFilesIn(work.node, found) };
}

/** An attempt that failed or was stopped may have changed protected files, and a retry must not excuse that. */
function wasLeftUnjudged({ node: { attempts, checks } }: Work): boolean {
  return attempts.length > 0 && checks?.protectedFiles !== undefined && !attempts.at(-1)?.judgement;
}

async function afterAttempt(work: Work, { list, protect }: Checks): Promise<CheckResult> {
  await forgetQuestions(work);
  const { cwd } = await stepExecutionContext(work);
  const objections = await objectionsTo(work, cwd);
  const change = await currentChange(work, cwd);
  const tree = change?.tree;
  const outcomes: CheckOutcome[] = objections.map((each) => ({ kind: 'rule', ...each, tree, passed: false }));
  if (protect.length > 0) outcomes.push(checkProtected(work.node, change));
  const hang = work.node.pass.result?.hang;
  if (hang) outcomes.push({ kind: 'rule', name: HANG, tree, passed: false, output: hang });
  const logs = logsOf(work.state, work.node);
  const report = (): Omit<CheckResult, 'verdict'> => ({
    judgement: { tree, outcomes },
    logEnds: logs && sizesOf(work.run.engine.files, logs),
  });
  try {
    for (const [index, check] of list.entries()) {
      if (outcomes.some(isBlocking)) break;
      // Work that waits for an answer is not worth a critic's price.
      if (check.kind === 'critic' && work.node.pass.result?.question) continue;
      outcomes.push(await runCheck(work, check, index, change));
    }
  } catch (error) {
    if (!(error instanceof Failure) || error instanceof StoreFailure || work.signal.aborted) throw error;
    const unavailableAgent =
      error instanceof AgentUnavailable ? await new WorkLogins(work).withTurn(error.agent) : undefined;
    return { verdict: 'error', error: messageOf(error), unavailableAgent, ...report() };
  }
  const failure = failureIn({ outcomes });
  return { verdict: failure ? 'unmet' : 'met', error: failure && `${titleOfCheck(failure)} failed`, ...report() };
}

async function runCheck(work: Work, check: Check, index: number, change?: Change): Promise<CheckOutcome> {
  const subject = { node: work.node, tree: change?.tree, index };
  if (check.kind === 'command') return (await runCommandCheck(work, subject, check)).outcome;
  if (!change) throw new Failure('a critic needs a git checkout, and the directory no longer is one');
  return runCritic(work, subject, check, change);
}
