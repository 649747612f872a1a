import { interpretVerification } from '../../../director/control-calls.ts';
import type { TurnRules } from '../../../director/interpret-reply.ts';
import { nextMove } from '../../../director/next-move.ts';
import { observed } from '../../../director/observation.ts';
import type { Fact } from '../../../run/events.ts';
import { agentOf, nodeOf, type RunState } from '../../../run/state.ts';
import { isSettled, type StepStatus } from '../../../run/status.ts';
import { Failure } from '../../../values/failure.ts';
import type { StepAttempt } from '../../context/step-attempt.ts';
import type { Work } from '../../context/work.ts';
import type { BodyResult } from '../body.ts';
import { askModel } from './ask-model.ts';
import { brief, openRules } from './briefing.ts';
import { reportOn } from './report.ts';
import { runVerify } from './verify.ts';

/** The `__agent__` step. It keeps nothing of its own between two moves, so it can start again after any of them. */
export async function direct({ work, context }: StepAttempt): Promise<BodyResult> {
  const adoptedTurn = work.isAdopted ? agentOf(work.state).turns : undefined;
  const rules = await openRules(work, context.scope);
  await brief(work, context.scope);

  while (!work.state.halt) {
    const move = nextMove(agentOf(work.state), rules.limits);
    switch (move.is) {
      case 'end':
        if (move.error) throw new Failure(move.error);
        return {};
      case 'record':
        await work.driver.record([move.fact]);
        break;
      case 'ask-model':
        await work.driver.record(await askModel(work, rules));
        break;
      case 'verify': {
        const mayHaveStarted = agentOf(work.state).turns === adoptedTurn;
        const verification = await runVerify(work, move.settlement.goal, rules.limits, mayHaveStarted);
        if (work.state.halt) break;
        await work.driver.record([interpretVerification(agentOf(work.state), move.settlement, verification, rules)]);
        break;
      }
      case 'observe':
        if (!(await observeAtRest(work, move.steps, rules)) && !work.state.halt) return { outcome: 'waiting' };
    }
  }
  return { outcome: 'aborted' };
}

/** Records the steps' observations in the commit of the last result. Returns false if one waits or the run halts. */
async function observeAtRest(work: Work, steps: readonly string[], rules: TurnRules): Promise<boolean> {
  const statuses = (state: RunState): StepStatus[] => steps.map((step) => nodeOf(state, step).status);
  const isAtRest = (state: RunState): boolean =>
    state.halt !== undefined || statuses(state).every((status) => isSettled(status) || status === 'waiting');
  let facts: Fact[] = [];
  await work.driver.until(work.operation, isAtRest, async () => {
    facts = [];
    if (work.state.halt || !statuses(work.state).every(isSettled)) return facts;
    for (const step of steps) facts.push(observed(await reportOn(work, step, rules.limits), rules));
    return facts;
  });
  return facts.length > 0;
}
