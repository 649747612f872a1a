import { join } from 'node:path';
import { CHOICE_SCHEMA, type Contender, choicePrompt, readChoice } from '../../../actions/harness/choice.ts';
import { harnessRun } from '../../../actions/harness/harness-run.ts';
import { BudgetReached } from '../../../actions/meter.ts';
import { numberOf } from '../../../run/best-of.ts';
import type { StepNode } from '../../../run/node.ts';
import { Failure, StoreFailure } from '../../../values/failure.ts';
import { maskText } from '../../../values/secrets.ts';
import type { StepAttempt } from '../../context/step-attempt.ts';
import type { Work } from '../../context/work.ts';
import { resolveInputs } from '../action.ts';
import { CheckWork } from '../check-work.ts';
import { stepExecutionContext } from '../execution-context.ts';
import { AS_CRITIC, askCritic } from '../judge/critic.ts';
import { RunWorkspace } from '../workspace/run-workspace.ts';

/** Has the step's first critic choose. It has accepted them all, so if it cannot, the first to pass will do. */
export async function criticsChoice(
  { work, streams }: StepAttempt,
  passed: readonly StepNode[],
): Promise<StepNode | undefined> {
  const copies = join(work.state.origin.places.dataDir, `critic-${work.operation.number}`);
  try {
    const { candidate, reason } = readChoice(await ask(work, passed, copies));
    const best = passed.find((node) => numberOf(node) === candidate);
    if (!best) throw new Failure(`${candidate} is not one of those that passed`);
    streams.write('stdout', `the critic prefers candidate ${candidate}: ${reason}\n`);
    return best;
  } catch (error) {
    work.signal.throwIfAborted();
    if (!(error instanceof Failure) || error instanceof StoreFailure || error instanceof BudgetReached) throw error;
    work.run.log.notice(`the critic chose no candidate, so the first to pass is taken: ${error.message}`);
    return undefined;
  } finally {
    await work.run.engine.files.removeTree(copies);
  }
}

async function ask(outer: Work, passed: readonly StepNode[], copies: string): Promise<string> {
  const [node] = passed;
  const checks = node?.step.checks?.list ?? [];
  const index = checks.findIndex(({ kind }) => kind === 'critic');
  const critic = checks[index];
  if (!node || critic?.kind !== 'critic') throw new Error('a step with no critic was to be decided by one');
  const work = new CheckWork(outer, { node, index }, { ...AS_CRITIC, output: { declared: [], schema: CHOICE_SCHEMA } });
  const copy = join(copies, 'choice');
  // The data directory may lie inside a checkout.
  work.run.engine.files.replace(join(copies, '.gitignore'), '*\n', { flush: false });
  const contenders = await writeContenders(outer, passed, copy);
  const context = await stepExecutionContext(work);
  const inputs = await resolveInputs(harnessRun, critic.inputs, context.scope);
  return askCritic(work, context, inputs, copy, (task) => choicePrompt(String(inputs.prompt), task, contenders));
}

/** Makes a copy of the files that the candidates began with, and puts their diffs in it. */
async function writeContenders(work: Work, passed: readonly StepNode[], copy: string): Promise<Contender[]> {
  const { engine, journal } = work.run;
  const { diffOf, writeCopy } = await engine.privateCheckouts();
  const workspace = await RunWorkspace.of(work);
  if (!workspace) throw new Failure('the run has no workspace');
  const { tree } = await workspace.current('person');
  const { directory } = workspace;
  if (!engine.files.exists(copy)) await directory.exclusively(() => writeCopy(directory.repo, tree, '', copy));
  const contenders: Contender[] = [];
  for (const node of passed.toSorted((a, b) => numberOf(a) - numberOf(b))) {
    const diff = maskText(await diffOf(directory.repo, tree, node.copy?.tree ?? tree), journal.secrets);
    const diffFile = `.git/candidate-${numberOf(node)}.diff`;
    engine.files.replace(join(copy, diffFile), diff, { flush: false });
    contenders.push({ number: numberOf(node), diff, diffFile });
  }
  return contenders;
}
