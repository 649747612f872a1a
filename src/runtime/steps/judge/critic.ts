import { join } from 'node:path';
import { AgentUnavailable, type ExecutionContext } from '../../../actions/action.ts';
import { candidatesOf } from '../../../actions/harness/candidates.ts';
import { criticPrompt, readVerdict, VERDICT_SCHEMA } from '../../../actions/harness/critic.ts';
import { harnessRun } from '../../../actions/harness/harness-run.ts';
import { missingBinary } from '../../../actions/harness/unavailable.ts';
import { BudgetReached } from '../../../actions/meter.ts';
import type { CheckOutcome } from '../../../run/judgement.ts';
import { deliveredMessages, messageText } from '../../../run/messages.ts';
import { pushBackOf } from '../../../run/push-back.ts';
import { Failure, StoreFailure } from '../../../values/failure.ts';
import type { JsonObject } from '../../../values/json.ts';
import { maskText } from '../../../values/secrets.ts';
import type { Check, CriticCheck, Step } from '../../../workflow/step.ts';
import { DIFF_FILE } from '../../../workspace/diff/change-copy.ts';
import { sandboxOfCheck } from '../../context/sandbox.ts';
import type { StepAttempt } from '../../context/step-attempt.ts';
import { Streams } from '../../context/streams.ts';
import type { Work } from '../../context/work.ts';
import { attemptFor, resolveInputs } from '../action.ts';
import { agentScope } from '../agent-scope.ts';
import { type CheckSubject, CheckWork } from '../check-work.ts';
import { stepExecutionContext } from '../execution-context.ts';
import { lessonsFor } from '../workspace/lessons.ts';
import type { Change } from './change.ts';

/** A critic shares the step's variables and limits, but not its outputs, checks or conversation. */
export const AS_CRITIC: Partial<Step> = {
  output: { declared: [], schema: VERDICT_SCHEMA },
  stdout: {},
  stderr: {},
  checks: undefined,
  resumesSession: undefined,
  container: undefined,
};

/** Throws if none of the critic's agents is installed. */
export async function checkCriticCanStart({ inputs }: CriticCheck, context: ExecutionContext): Promise<void> {
  const agents = await resolveInputs(harnessRun, { ...inputs, prompt: '', stdin: '' }, context.scope);
  const candidates = candidatesOf(agents, context.workflow.sections.harnesses);
  const problems = candidates.map(({ provider }) => missingBinary(provider, context));
  if (problems.every(Boolean)) throw new Failure(`the critic cannot start, so no agent was run: ${problems[0]}`);
}

/** An agent in a container needs no sandbox, so the lack of one for its critics would show only after it was paid. */
export async function checkCriticsCanBeSandboxed({ node: { step }, run }: Work): Promise<void> {
  const isSandboxedCritic = ({ kind }: Check, index: number): boolean =>
    kind === 'critic' && Boolean(sandboxOfCheck(step, index, run));
  if (!step.container || !step.checks?.list.some(isSandboxedCritic)) return;
  const problem = (await import('../../../process/sandbox/availability.ts')).sandboxProblem();
  if (problem) throw new Failure(`the critic cannot start, so no agent was run: ${problem}`);
}

/** Has another agent judge the change, in a copy that is thrown away. Throws if it gives no verdict. */
export async function runCritic(
  outer: Work,
  subject: CheckSubject,
  check: CriticCheck,
  change: Change,
): Promise<CheckOutcome> {
  const given = verdictOnSameFiles(subject);
  if (given) return given;
  const work = new CheckWork(outer, subject, AS_CRITIC);
  const { files } = work.run.engine;
  const copies = join(work.state.origin.places.dataDir, `critic-${work.operation.number}`);
  const copy = join(copies, `${subject.index}-${change.tree.slice(0, 12)}`);
  const context = await stepExecutionContext(work);
  const inputs = await resolveInputs(harnessRun, check.inputs, context.scope);
  const name = String(inputs.provider);
  try {
    // The data directory may lie inside the checkout.
    files.replace(join(copies, '.gitignore'), '*\n', { flush: false });
    if (!files.exists(copy)) await change.copyTo(copy);
    const reply = await askCritic(work, context, inputs, copy, (task) =>
      criticPrompt({
        instructions: String(inputs.prompt),
        task,
        feedback: pushBackOf(work.state, work.node, work.run.caller)?.feedback,
        diff: maskText(files.read(join(copy, DIFF_FILE))?.toString() ?? '', work.run.journal.secrets),
        diffFile: DIFF_FILE,
      }),
    );
    return { kind: 'critic', name, tree: change.tree, ...readVerdict(reply, copy) };
  } catch (error) {
    if (!(error instanceof Failure) || error instanceof StoreFailure || error instanceof BudgetReached) throw error;
    const message = `the critic (${name}) gave no verdict: ${error.message}`;
    throw error instanceof AgentUnavailable ? new AgentUnavailable(message, 1, error.agent) : new Failure(message);
  } finally {
    await files.removeTree(copies);
  }
}

/** Asking again about the same files would cost money, and would let the work pass by chance. */
function verdictOnSameFiles({ node, tree, index }: CheckSubject): CheckOutcome | undefined {
  const previous = node.attempts.findLast(({ logs, judgement }) => logs === node.pass.logs && judgement)?.judgement;
  const criticsBefore = node.step.checks?.list.slice(0, index).filter(({ kind }) => kind === 'critic').length ?? 0;
  return previous?.tree === tree
    ? previous?.outcomes.filter(({ kind }) => kind === 'critic')[criticsBefore]
    : undefined;
}

/** `promptFor` is given the task that the step's agent had. */
export async function askCritic(
  work: CheckWork,
  inStep: ExecutionContext,
  inputs: JsonObject,
  copy: string,
  promptFor: (task: string) => string,
): Promise<string> {
  const { node } = work;
  const context = { ...inStep, cwd: copy };
  const logs = await work.begin(`critic: ${inputs.provider}`);
  const streams = await Streams.open(work, context, work.privatePath('output'), logs);
  const stepAttempt: StepAttempt = {
    ...{ work, step: node.step, context, streams, signal: work.signal },
    deadline: work.driver.now() + work.timeoutSec * 1000,
    ...{ agentDirs: new Set(), sharedTrees: [], workingDirs: new Set(), approvedTrees: new Map() },
  };
  const scope = agentScope(stepAttempt);
  const attempt = {
    ...attemptFor(stepAttempt),
    scope: { ...scope, variables: new Map(scope.variables).set('PWD', copy) },
    feedback: undefined,
    failedCheck: undefined,
  };
  try {
    const written = node.step.body.kind === 'action' ? node.step.body.inputs : {};
    const { prompt: task, stdin } = await resolveInputs(harnessRun, written, inStep.scope);
    const told = deliveredMessages(work.state, node.id).map((message) => attempt.mask(messageText(message)));
    const prompt = promptFor([task, stdin, ...told].filter(Boolean).join('\n\n'));
    const lessons = await lessonsFor(work, inStep.cwd, String(task));
    const isChoice = node.step.output.schema !== VERDICT_SCHEMA;
    const scripted = work.run.engine.script?.criticReply(work, isChoice ? 'choice' : work.subject.index);
    if (scripted !== undefined) return scripted;
    const result = await harnessRun.run({ ...inputs, prompt }, { ...attempt, lessons });
    return result?.answer ?? streams.lastLaunch?.stdout ?? '';
  } finally {
    streams.close();
  }
}
