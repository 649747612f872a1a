import { judgeVerification } from '../../../agent/control-calls.ts';
import type { Rules } from '../../../agent/judge.ts';
import { nextMove } from '../../../agent/next-move.ts';
import { observed } from '../../../agent/observation.ts';
import type { Fact } from '../../../run/events.ts';
import { agentOf, nodeOf } from '../../../run/state.ts';
import { isSettled } from '../../../run/status.ts';
import { Failure } from '../../../values/failure.ts';
import type { BodyResult, StepAttempt } from '../body.ts';
import type { Work } from '../work.ts';
import { askModel } from './ask-model.ts';
import { brief, openRules } from './briefing.ts';
import { reportOn } from './report.ts';
import { runVerify } from './verify.ts';

/** The `__agent__` step. It keeps nothing of its own between two moves, so it can start again after any of them. */
export async function direct({ work, place }: StepAttempt): Promise<BodyResult> {
  const adoptedTurn = work.isAdopted ? agentOf(work.state).turns : undefined;
  const rules = await openRules(work, place.scope);
  await brief(work, place.scope);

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
        await work.driver.record([judgeVerification(agentOf(work.state), move.settlement, verification, rules)]);
        break;
      }
      case 'observe':
        await untilAtRest(work, move.steps);
        if (work.state.halt) break;
        if (move.steps.some((step) => !isSettled(nodeOf(work.state, step).status))) return { outcome: 'waiting' };
        await work.driver.record(await observe(work, move.steps, rules));
    }
  }
  return { outcome: 'aborted' };
}

function untilAtRest(work: Work, steps: readonly string[]): Promise<void> {
  return work.driver.until(
    (state) =>
      state.halt !== undefined ||
      steps.map((step) => nodeOf(state, step).status).every((status) => isSettled(status) || status === 'waiting'),
  );
}

async function observe(work: Work, steps: readonly string[], rules: Rules): Promise<Fact[]> {
  const facts: Fact[] = [];
  for (const step of steps) facts.push(observed(await reportOn(work, step, rules.limits), rules));
  return facts;
}
