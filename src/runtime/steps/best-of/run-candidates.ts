import { candidatesOf, numberOf } from '../../../run/best-of.ts';
import { whyStuck } from '../../../run/checks.ts';
import type { StepNode } from '../../../run/node.ts';
import { describeUnavailable } from '../../../run/unavailable-agent.ts';
import { WORKSPACE } from '../../../run/workspace.ts';
import { Failure } from '../../../values/failure.ts';
import type { BestOf, ForeachBody } from '../../../workflow/step.ts';
import type { StepAttempt } from '../../context/step-attempt.ts';
import type { Work } from '../../context/work.ts';
import type { BodyResult } from '../body.ts';
import { homeOfCopy } from '../workspace/copies.ts';
import { RunWorkspace } from '../workspace/run-workspace.ts';
import { criticsChoice } from './critics-choice.ts';

/** Performs a step with `best_of`. The run machine runs the candidates, and this chooses one unless a person will. */
export async function runCandidates(body: ForeachBody, bestOf: BestOf, attempt: StepAttempt): Promise<BodyResult> {
  const { work, signal, streams } = attempt;
  const operation = work.operation.number;
  attempt.agentDirs.add(WORKSPACE);
  if (!work.node.pass.loop) {
    const items = body.steps.map(({ name }, index) => ({ key: String(index + 1), value: name }));
    await work.driver.record([{ type: 'loop.opened', operation, items }]);
  }
  await untilCandidatesRest(attempt, bestOf);
  if (work.node.pass.loop?.tally.waiting && !signal.aborted) return { outcome: 'waiting' };
  await removeCopies(work);
  signal.throwIfAborted();

  const running = contenders(work.node);
  const passed = running.filter(hasPassed).sort((a, b) => (a.pass.settledAt ?? 0) - (b.pass.settledAt ?? 0));
  const lines = running.map(
    (node) => `candidate ${numberOf(node)} (${node.step.name}): ${whyFailed(node) ?? 'passed'}`,
  );
  streams.write('stdout', `${lines.join('\n')}\n`);
  const [first] = passed;
  if (!first && !(bestOf.asksWhenStuck && running.some(whyStuck)))
    throw new Failure(`no candidate passed; ${lines.join('; ')}`);
  if (first && !work.node.winner && bestOf.chooser !== 'person') {
    const asksCritic = bestOf.chooser === 'critic' && passed.length > 1;
    const best = (asksCritic && (await criticsChoice(attempt, passed))) || first;
    await choose(work, best);
    streams.write('stdout', `chose candidate ${numberOf(best)} (${best.step.name})\n`);
  }
  return { published: work.node.winner?.pass.published };
}

export function whyFailed(node: StepNode): string | undefined {
  if (hasPassed(node)) return undefined;
  const { error, outage } = node.pass;
  return error ?? (outage?.wait?.agent ? describeUnavailable(outage.wait.agent) : 'it was stopped');
}

function hasPassed({ status }: StepNode): boolean {
  return status === 'succeeded';
}

function contenders(owner: StepNode): StepNode[] {
  return owner.winner ? [owner.winner] : candidatesOf(owner);
}

/** Once one has passed, those that wait for a usage limit or a login are given up, so that they hold up nothing. */
async function untilCandidatesRest({ work, signal }: StepAttempt, { chooser }: BestOf): Promise<void> {
  const stop = (): Promise<void> => work.driver.record([{ type: 'loop.stopped', operation: work.operation.number }]);
  const onAbort = (): void => void stop();
  const count = (which: 'active' | 'waiting'): number => work.node.pass.loop?.tally[which] ?? 0;
  const hasOnePassed = (): boolean => contenders(work.node).some(hasPassed);
  if (signal.aborted) onAbort();
  signal.addEventListener('abort', onAbort);
  await work.driver.until(work.operation, () => count('active') === 0 || (chooser === 'first' && hasOnePassed()));
  signal.removeEventListener('abort', onAbort);
  if (!hasOnePassed() || count('active') + count('waiting') === 0) return;
  await stop();
  await work.driver.until(work.operation, () => count('active') + count('waiting') === 0);
}

/** Their files are in snapshots, from which a retry makes them again. */
async function removeCopies(work: Work): Promise<void> {
  const { engine } = work.run;
  for (const node of candidatesOf(work.node).filter(({ copy }) => copy)) {
    await (await RunWorkspace.ofCandidate(work, node))?.directory.remove();
    await engine.files.removeTree(homeOfCopy(work.state, node));
  }
}

async function choose(work: Work, candidate: StepNode): Promise<void> {
  const workspace = await RunWorkspace.of(work);
  await workspace?.save('person');
  if (workspace?.facts.snapshot.tree !== work.node.pass.loop?.copiedTree)
    throw new Failure('the workspace was edited while the candidates worked, and choosing one would erase that');
  await work.driver.record([
    { type: 'candidate.chosen', operation: work.operation.number, candidate: numberOf(candidate) },
  ]);
}
