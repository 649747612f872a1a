import type { Attempt } from '../../actions/action.ts';
import { textLaunch } from '../../actions/command/launch-builder.ts';
import { chooseShell } from '../../actions/command/shell.ts';
import type { LaunchResult } from '../../process/launch.ts';
import { acceptedFailures } from '../../run/checks.ts';
import type { CheckOutcome } from '../../run/judgement.ts';
import type { StepNode } from '../../run/node.ts';
import { Failure, StoreFailure } from '../../values/failure.ts';
import { AS_REQUIRED, resolveText } from '../../values/resolve.ts';
import type { CommandCheck } from '../../workflow/step.ts';
import type { Exclusion } from '../../workspace/private/exclusions.ts';
import type { CommandEnding } from '../context/script.ts';
import type { Work } from '../context/work.ts';
import { type CheckSubject, CheckWork } from './check-work.ts';
import { conditionContext } from './checks.ts';
import { stepExecutionContext } from './execution-context.ts';
import { leaveOutByProducts } from './workspace/by-products.ts';

/** Enough for a test runner's last failures and its summary. */
const TAIL_BYTES = 8 * 1024;

export interface CommandResult {
  readonly outcome: CheckOutcome;
  /** `not-started` also when the shell could not find or execute the command. */
  readonly ending: LaunchResult['ending'];
  /** The files that it made in the workspace. */
  readonly byProducts: readonly Exclusion[];
}

/**
 * Runs all the command checks of an agent's step from any operation, in that step's directory and environment. The
 * directory must hold `tree`. An outcome in `known` is taken as it is.
 */
export async function runCommandChecks(
  work: Work,
  node: StepNode,
  tree: string | undefined,
  known: (command: string) => CheckOutcome | undefined = (): undefined => undefined,
): Promise<CheckOutcome[]> {
  const outcomes: CheckOutcome[] = [];
  for (const [index, check] of node.step.checks?.list.entries() ?? []) {
    if (check.kind !== 'command') continue;
    outcomes.push(known(check.text) ?? (await runCommandCheck(work, { node, tree, index }, check)).outcome);
  }
  return outcomes;
}

/** Throws if the operation is cancelled. */
export async function runCommandCheck(
  outer: Work,
  subject: CheckSubject,
  check: CommandCheck,
  label: 'check' | 'baseline' = 'check',
): Promise<CommandResult> {
  const work = new CheckWork(outer, subject);
  const { ending, exitCode, error, stderrTail } = await launchCommand(work, check, label).catch(notStarted);
  const byProducts = await leaveOutByProducts(outer, label);
  outer.signal.throwIfAborted();
  const base = { kind: 'command', name: check.text, tree: subject.tree } as const;
  if (error === undefined) return { outcome: { ...base, passed: true }, ending, byProducts };
  const how = ending === 'timed-out' ? `timed out after ${work.timeoutSec}s` : error;
  // A person has accepted that the check fails, not that it is left out. One that was interrupted is run again.
  const isAccepted = (ending !== 'interrupted' && acceptedFailures(subject.node).has(check.text)) || undefined;
  return {
    outcome: { ...base, passed: false, isAccepted, output: `${stderrTail.trimEnd()}\n${how}`.trimStart() },
    ending: exitCode === 126 || exitCode === 127 ? 'not-started' : ending,
    byProducts,
  };
}

async function launchCommand(work: CheckWork, { text, sandbox }: CommandCheck, label: string): Promise<CommandEnding> {
  const scripted = work.run.engine.script?.commandCheck(work, work.subject.index, label === 'baseline');
  if (scripted) {
    await resolveText(text, (await stepExecutionContext(work)).scope, AS_REQUIRED);
    return scripted;
  }
  const start: Attempt['launch'] = async (planned, { wrapper } = {}) => {
    const { stderr } = await work.begin(`${label}: ${text}`);
    const log = { log: stderr, copies: [], tailBytes: TAIL_BYTES };
    const timeoutMs = work.timeoutSec * 1000;
    return work.launch({ ...planned, endsLeftovers: true }, { stdout: log, stderr: log, timeoutMs, wrapper });
  };
  const onHost = { ...conditionContext(work, await stepExecutionContext(work)), launch: start };
  const context =
    work.node.step.container && sandbox !== false
      ? await (await import('../containers/contained-check.ts')).containedCheck(text, onHost, work)
      : onHost;
  // Otherwise the shell would be given the reference as it is written.
  await resolveText(text, context.scope, AS_REQUIRED);
  const options = { stopsOnError: true, oneLine: false, isCheck: true };
  const launch = await textLaunch(await chooseShell(undefined, context), [text], options, context);
  return context.launch(launch);
}

function notStarted(error: unknown): CommandEnding {
  if (!(error instanceof Failure) || error instanceof StoreFailure) throw error;
  return { ending: 'not-started', exitCode: 1, error: error.message, stderrTail: '' };
}
